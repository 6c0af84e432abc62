//! TLS to the database. Its certificate and its name are always checked.

use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::BadDatabaseUrl;

/// PEM files, named as libpq names them.
#[derive(Default)]
pub struct Files {
    pub sslrootcert: Option<String>,
    pub sslcert: Option<String>,
    pub sslkey: Option<String>,
}

/// One that is not `is_used` trusts nobody, and so works on a machine that has no authorities installed.
pub fn connector(files: &Files, is_used: bool) -> Result<MakeRustlsConnect, BadDatabaseUrl> {
    let builder =
        ClientConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()))
            .with_safe_default_protocol_versions()
            .map_err(unusable("TLS"))?;
    let builder = match files.sslrootcert.as_deref() {
        _ if !is_used => builder.with_root_certificates(RootCertStore::empty()),
        None | Some("system") => {
            builder.with_platform_verifier().map_err(unusable("this machine's authorities"))?
        }
        Some(path) => {
            let mut roots = RootCertStore::empty();
            for certificate in certificates("sslrootcert", path)? {
                roots.add(certificate).map_err(unusable("sslrootcert"))?;
            }
            builder.with_root_certificates(roots)
        }
    };
    let config = match (&files.sslcert, &files.sslkey) {
        (None, None) => builder.with_no_client_auth(),
        (Some(certificate), Some(key)) => {
            let key = PrivateKeyDer::from_pem_file(key).map_err(unusable("sslkey"))?;
            builder
                .with_client_auth_cert(certificates("sslcert", certificate)?, key)
                .map_err(unusable("sslkey"))?
        }
        _ => return Err(BadDatabaseUrl::new("give both sslcert and sslkey, or neither")),
    };
    Ok(MakeRustlsConnect::new(config))
}

fn certificates(setting: &str, path: &str) -> Result<Vec<CertificateDer<'static>>, BadDatabaseUrl> {
    let found: Vec<_> =
        CertificateDer::pem_file_iter(path).and_then(Iterator::collect).map_err(unusable(setting))?;
    if found.is_empty() { Err(unusable(setting)("the file has no certificate")) } else { Ok(found) }
}

fn unusable<E: std::fmt::Display>(what: &str) -> impl FnOnce(E) -> BadDatabaseUrl {
    move |cause| {
        BadDatabaseUrl::new(format!(
            "cannot use {what} ({cause}); sslrootcert, sslcert and sslkey each name a readable PEM file"
        ))
    }
}

//! Reads a `postgres://` URL. No message quotes any of it, since a slip can put the password anywhere.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode, TargetSessionAttrs};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::tls;

const DEFAULT_CONNECTIONS: usize = 12;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// How soon a database that has vanished from the network is noticed.
const PROBE_AFTER: Duration = Duration::from_secs(10);

pub struct DatabaseUrl {
    pub(super) config: Config,
    pub(super) tls: MakeRustlsConnect,
    connections: usize,
}

#[derive(Debug, thiserror::Error)]
#[error("the database URL is not usable: {0}")]
pub struct BadDatabaseUrl(String);

impl BadDatabaseUrl {
    pub(super) fn new(problem: impl Into<String>) -> BadDatabaseUrl {
        BadDatabaseUrl(problem.into())
    }
}

impl DatabaseUrl {
    /// How many one replica opens at most.
    pub fn connections(&self) -> usize {
        self.connections
    }

    /// Whether others on the network could read the traffic.
    pub fn is_exposed(&self) -> bool {
        self.config.get_ssl_mode() == SslMode::Disable && !is_local(&self.config)
    }

    /// The driver's own timeout covers only TCP's handshake, for each host in turn.
    pub(super) fn connect_deadline(&self) -> Duration {
        let each = self.config.get_connect_timeout().unwrap_or(&CONNECT_TIMEOUT);
        each.saturating_mul(self.config.get_hosts().len() as u32 + 1)
    }
}

impl FromStr for DatabaseUrl {
    type Err = BadDatabaseUrl;

    fn from_str(given: &str) -> Result<DatabaseUrl, BadDatabaseUrl> {
        let Some(("postgres" | "postgresql", rest)) = given.trim().split_once("://") else {
            return Err(BadDatabaseUrl::new("write it as postgres://USER:PASSWORD@HOST/DATABASE"));
        };
        if rest.rsplit_once('@').is_some_and(|(credentials, _)| credentials.contains(['@', '/', '?'])) {
            return Err(BadDatabaseUrl::new("in a name or password, write @ as %40, / as %2F and ? as %3F"));
        }
        let (address, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (mut files, mut mode, mut connections) = (tls::Files::default(), None, Some(DEFAULT_CONNECTIONS));
        let mut for_the_driver = Vec::new();
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            let value = percent_decode_str(value).decode_utf8_lossy().into_owned();
            match name {
                "sslmode" => mode = Some(value),
                "sslrootcert" => files.sslrootcert = Some(value),
                "sslcert" => files.sslcert = Some(value),
                "sslkey" => files.sslkey = Some(value),
                "pool_max_conns" => {
                    connections = value.parse().ok().filter(|count| (3..=500).contains(count))
                }
                _ => for_the_driver.push(pair),
            }
        }
        let connections =
            connections.ok_or(BadDatabaseUrl::new("set pool_max_conns to between 3 and 500"))?;
        let mut config: Config =
            format!("postgres://{address}?{}", for_the_driver.join("&")).parse().map_err(|_| {
                BadDatabaseUrl::new(
                    "its port or a parameter is wrong or unknown; docs/self-hosting.md lists them",
                )
            })?;
        if config.get_hosts().is_empty() {
            return Err(BadDatabaseUrl::new("name a host, or a socket's folder with ?host=/run/postgresql"));
        }
        let uses_tls = match mode.as_deref() {
            Some("disable") => false,
            Some("require" | "verify-ca" | "verify-full") => true,
            // libpq would fall back to plain text, which anyone on the path can force.
            None | Some("allow" | "prefer") => {
                !is_local(&config) || files.sslrootcert.is_some() || files.sslcert.is_some()
            }
            Some(_) => return Err(BadDatabaseUrl::new("set sslmode to verify-full or disable")),
        };
        config.ssl_mode(if uses_tls { SslMode::Require } else { SslMode::Disable });
        fill_in_defaults(&mut config);
        Ok(DatabaseUrl { config, tls: tls::connector(&files, uses_tls)?, connections })
    }
}

fn fill_in_defaults(config: &mut Config) {
    // A standby may lag, and would then tell clients that their commits are lost.
    config.target_session_attrs(TargetSessionAttrs::ReadWrite);
    if config.get_application_name().is_none() {
        config.application_name("ctx");
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(CONNECT_TIMEOUT);
    }
    if config.get_tcp_user_timeout().is_none() {
        config.tcp_user_timeout(PROBE_AFTER * 2);
    }
    config.keepalives_idle(config.get_keepalives_idle().min(PROBE_AFTER));
    config.keepalives_interval(config.get_keepalives_interval().unwrap_or(PROBE_AFTER / 2));
}

fn is_local(config: &Config) -> bool {
    let is_local = |host: &Host| match host {
        Host::Tcp(name) => name == "localhost" || name.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback()),
        #[cfg(unix)]
        Host::Unix(_) => true,
    };
    config.get_hosts().iter().all(is_local) && config.get_hostaddrs().iter().all(IpAddr::is_loopback)
}

impl fmt::Display for DatabaseUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |host: &Host| match host {
            Host::Tcp(name) => name.clone(),
            #[cfg(unix)]
            Host::Unix(folder) => folder.display().to_string(),
        };
        let hosts: Vec<String> = self.config.get_hosts().iter().map(name).collect();
        let database = self.config.get_dbname().or(self.config.get_user()).unwrap_or("of this user");
        write!(formatter, "PostgreSQL database {database} on {}", hosts.join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_explicit_choice_sends_plain_text_beyond_this_machine() {
        // Columns: what follows the user, whether TLS is used, whether the traffic is exposed.
        let cases = [
            ("localhost/ctx", false, false),
            ("[::1]:5433/ctx?sslmode=prefer", false, false),
            ("/ctx?host=/run/postgresql", false, false),
            ("localhost/ctx?sslmode=require", true, false),
            ("localhost/ctx?sslrootcert=system", true, false),
            ("localhost/ctx?hostaddr=192.0.2.1", true, false),
            ("localhost,db.example.com/ctx", true, false),
            ("db.example.com/ctx", true, false),
            ("db.example.com/ctx?sslmode=prefer", true, false),
            ("db.example.com/ctx?sslmode=verify-full&application_name=a", true, false),
            ("db.example.com/ctx?sslmode=disable", false, true),
        ];
        for (rest, uses_tls, is_exposed) in cases {
            let url: DatabaseUrl = format!("postgres://ctx@{rest}").parse().unwrap();
            assert_eq!(
                (url.config.get_ssl_mode() == SslMode::Require, url.is_exposed()),
                (uses_tls, is_exposed),
                "{rest}"
            );
        }
    }

    #[test]
    fn no_slip_shows_the_password() {
        let cases = [
            ("postgres://ctx:hunter2@localhost/ctx", "PostgreSQL database ctx on localhost"),
            (" postgresql://localhost/ctx?password=hunter2\r\n", "PostgreSQL database ctx on localhost"),
            ("postgres://ctx:a@hunter2@localhost/ctx", "write @ as %40"),
            ("postgres://ctx:1/hunter2@localhost/ctx", "/ as %2F"),
            ("postgres://ctx:hunter2/ctx", "its port or a parameter"),
            ("postgres://localhost/ctx?password=a&hunter2=b", "its port or a parameter"),
            ("postgres://ctx:hunter2@/ctx", "name a host"),
            ("postgres://localhost/ctx?sslmode=hunter2", "set sslmode"),
            ("postgres://localhost/ctx?pool_max_conns=0", "between 3 and 500"),
            ("postgres://localhost/ctx?sslrootcert=/hunter2", "cannot use sslrootcert"),
            ("mysql://ctx:hunter2@localhost/ctx", "write it as postgres://"),
            ("host=localhost password=hunter2", "write it as postgres://"),
        ];
        for (given, expected) in cases {
            let shown =
                given.parse::<DatabaseUrl>().map_or_else(|error| error.to_string(), |url| url.to_string());
            assert!(shown.contains(expected) && !shown.contains("hunter2"), "{given}: {shown}");
        }
    }
}

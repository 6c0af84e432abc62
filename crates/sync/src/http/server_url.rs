//! A server's address, in the one spelling under which its token is kept.

use std::fmt;
use std::str::FromStr;

use url::{Host, Url};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ServerUrl(Url);

/// Does not quote the address, which may hold a password.
#[derive(Debug, thiserror::Error)]
#[error("that is not a team server's address: {0}. Give one such as https://ctx.example.com")]
pub struct NotAServerUrl(&'static str);

impl ServerUrl {
    pub fn is_loopback(&self) -> bool {
        match self.0.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        }
    }

    /// Whether others on the network could read a token sent here.
    pub fn is_cleartext(&self) -> bool {
        self.0.scheme() == "http" && !self.is_loopback()
    }
}

impl FromStr for ServerUrl {
    type Err = NotAServerUrl;

    fn from_str(text: &str) -> Result<ServerUrl, NotAServerUrl> {
        let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or(NotAServerUrl("it must be a URL that starts with https:// or http://"))?;
        if !url.username().is_empty()
            || url.password().is_some()
            || url.query().is_some()
            || url.fragment().is_some()
        {
            return Err(NotAServerUrl("it must have no user name, password, query or fragment"));
        }
        if url.path().trim_end_matches('/').ends_with(".git") {
            return Err(NotAServerUrl("it names a git repository, which needs no login"));
        }
        Ok(ServerUrl(url))
    }
}

impl fmt::Display for ServerUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.0.as_str().trim_end_matches('/'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_server_has_one_spelling() {
        for text in ["https://ctx.example.com", " HTTPS://CTX.example.com:443/ "] {
            assert_eq!(text.parse::<ServerUrl>().unwrap().to_string(), "https://ctx.example.com");
        }
        for text in
            ["ctx.example.com", "ftp://example.com", "https://a:b@example.com", "https://example.com/r.git"]
        {
            assert!(text.parse::<ServerUrl>().is_err(), "{text}");
        }
    }

    #[test]
    fn only_loopback_is_safe_without_tls() {
        let cases = [
            ("http://127.0.0.1:8080", false),
            ("http://[::1]", false),
            ("http://localhost", false),
            ("https://example.com", false),
            ("http://localhost.example.com", true),
        ];
        for (text, expected) in cases {
            assert_eq!(text.parse::<ServerUrl>().unwrap().is_cleartext(), expected, "{text}");
        }
    }
}

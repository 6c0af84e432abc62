//! The fields of a query string or a form, and addresses that differ from this one in a field.

use std::convert::Infallible;

use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::header::COOKIE;
use axum::http::request::Parts;
use ctx_project::library::Window;
use url::form_urlencoded;

pub(crate) const PAGE: &str = "page";
/// Keeps the arithmetic of a window from overflowing.
const LAST_PAGE: usize = 1_000_000;

#[derive(Debug, Clone, Default)]
pub struct Fields(Vec<(String, String)>);

impl Fields {
    pub fn parse(encoded: &[u8]) -> Fields {
        Fields(form_urlencoded::parse(encoded).into_owned().collect())
    }

    /// The value exactly as it was sent, and empty if it was not.
    pub fn text(&self, name: &str) -> &str {
        self.0.iter().find(|(own, _)| own == name).map_or("", |(_, value)| value)
    }

    /// `None` for a field that is blank.
    pub fn get(&self, name: &str) -> Option<&str> {
        Some(self.text(name).trim()).filter(|value| !value.is_empty())
    }

    /// The part of a list that the field `page` asks for.
    pub fn window(&self, size: usize) -> Window {
        let page = self.get(PAGE).and_then(|page| page.parse().ok()).unwrap_or(1_usize).clamp(1, LAST_PAGE);
        Window { skip: (page - 1) * size, take: size }
    }

    pub(crate) fn without(&self, name: &str) -> Fields {
        Fields(self.0.iter().filter(|(own, _)| own != name).cloned().collect())
    }

    /// This view's address with one field changed, on the first page unless that is the field.
    pub(crate) fn with(&self, name: &str, value: &str) -> String {
        let mut fields = self.without(PAGE).without(name).0;
        fields.push((name.to_owned(), value.to_owned()));
        fields.retain(|(_, value)| !value.is_empty());
        format!("?{}", form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish())
    }
}

impl<State: Sync> FromRequestParts<State> for Fields {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &State) -> Result<Fields, Infallible> {
        Ok(Fields::parse(parts.uri.query().unwrap_or_default().as_bytes()))
    }
}

/// The name and value of each of a request's cookies.
pub fn cookies(headers: &HeaderMap) -> impl Iterator<Item = (&str, &str)> {
    let lines = headers.get_all(COOKIE).iter().filter_map(|line| str::from_utf8(line.as_bytes()).ok());
    lines.flat_map(|line| line.split(';')).filter_map(|pair| pair.trim().split_once('='))
}

//! Decides from a name, such as `DB_PASSWORD` or `nextPageToken`, how likely its value is a secret.

use std::ops::Range;

use crate::shape::{Bar, is_number, pieces};
use crate::text::{Words, before, ends_with, skip, skip_back, starts_word, word_before};

/// What the name says its value is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Noun {
    Password,
    Secret,
    Key,
    Token,
    Authorization,
    Cookie,
}

pub struct Name<'a> {
    pub span: Range<usize>,
    pub spelling: &'a [u8],
    pub noun: Noun,
    /// What the value must look like where the syntax leaves no doubt that it is a literal.
    pub bar: Bar,
}

/// Last words that leave the meaning of the name as it is.
const VARIANTS: Words = Words(
    "b base confirm confirmation data dev hex live local new old plain prod production raw staging str string test value",
);
/// Last words that make the name about a secret's properties.
const PROPERTIES: Words = Words(
    "address alg algorithm arn checksum class digest dir domain endpoint env field file filename fingerprint format \
     hash hashed header id identifier ids kind label method mode name path pattern prefix pub public re ref regex \
     regexp salt sha suffix thumbprint type uri url uuid version",
);
/// Words that turn `password` or `secret` into a setting, an action or a message.
const SETTINGS: Words = Words(
    "allow ask bad can change check empty enable enter err error existing forgot get has hashed hide incorrect invalid \
     is label missing need needs no prompt require requires reset show skip update use with without wrong",
);
const SECRET_KEYS: Words = Words(
    "access account admin api app application auth client consumer crypto decryption deploy enc encryption hmac jwt \
     licence license master priv private secret service session shared signing subscription",
);
const PLAIN_KEYS: Words = Words(
    "cache dedup foreign gpg host idempotency lookup object partition pgp primary pub public publishable routing row \
     s site sort ssh storage unique verify verifying websocket",
);
const SECRET_TOKENS: Words =
    Words("access admin api app auth bearer bot oauth personal private refresh secret security session");
const PLAIN_TOKENS: Words = Words("cancellation continuation idempotency key next page pagination sync");
const ACCOUNTS: Words =
    Words("admin auth database db ftp key mail mysql proxy redis root smtp ssh store user");

impl<'a> Name<'a> {
    /// The extent of the name around `anchor`, with the dashes of a flag.
    pub fn span(text: &[u8], anchor: usize) -> Range<usize> {
        let is_part = |b: u8| b.is_ascii_alphanumeric() || matches!(b, b'_' | b'-' | b'.');
        let mut start = skip_back(text, anchor, 64, is_part);
        // The run may begin with the tail of an escape such as `\n`.
        if matches!(before(text, start), b'\\' | b'%' | b'[') {
            let is_escape_end = |&i: &usize| before(text, i).is_ascii_alphanumeric() && starts_word(text, i);
            start = (start + 1..=anchor.min(start + 5)).find(is_escape_end).unwrap_or(start);
        }
        let end = skip(text, anchor, 64, is_part);
        start..skip_back(text, end, end - anchor, |b| b == b'.')
    }

    /// The name at `span`, if it suggests a secret.
    pub fn read(text: &'a [u8], span: Range<usize>) -> Option<Self> {
        // Most names in code are followed by something that no assignment starts with.
        if matches!(text.get(span.end), None | Some(b')' | b';' | b',' | b'.' | b'/' | b'<' | b'}')) {
            return None;
        }
        let spelling = &text[span.clone()];
        if spelling == b"PWD" && before(text, span.start) == b'$' {
            return None;
        }
        let mut name = Self { span, spelling, noun: Noun::Secret, bar: Bar::Opaque };
        let mut found = None;
        // In prose the qualifier is a word of its own: "API key".
        let mut qualifier = word_before(text, name.span.start);
        let mut words = pieces(spelling).filter(|piece| !is_number(piece));
        while let Some(word) = words.next() {
            if let Some(meaning) = name.meaning(text, qualifier, word) {
                found = Some((meaning, words.clone()));
            }
            qualifier = word;
        }
        let ((noun, bar), mut tail) = found?;
        (name.noun, name.bar) = (noun, bar);
        if tail.clone().any(|word| !VARIANTS.has(word)) {
            // `API_KEY_STRIPE` may hold a key, while `API_KEY_ID` and `key_share` do not.
            if bar > Bar::Mixed || noun == Noun::Cookie || tail.any(|word| PROPERTIES.has(word)) {
                return None;
            }
            name.bar = if name.is_uppercase() { Bar::Random } else { Bar::Opaque };
        }
        if name.bar <= Bar::Mixed && pieces(spelling).any(|word| SETTINGS.has(word)) {
            name.bar = if noun == Noun::Password { Bar::Mixed } else { Bar::Random };
        }
        Some(name)
    }

    fn meaning(&self, text: &[u8], qualifier: &[u8], word: &[u8]) -> Option<(Noun, Bar)> {
        // A suffix is enough where people join words with nothing between them: `PGPASSWORD`.
        let ends = |suffixes: &[&str]| suffixes.iter().any(|suffix| ends_with(word, suffix));
        let joined = |noun: &str| {
            Some(&word[..word.len() - noun.len()]).filter(|q| !q.is_empty()).unwrap_or(qualifier)
        };
        let is_alone = word.len() == self.spelling.len();
        let is_parameter = matches!(before(text, self.span.start), b'?' | b'&' | b';');
        Some(
            if ends(&["password", "passwd", "passphrase", "passcode"])
                || Words("pwd psk requirepass masterauth sshpass").has(word)
            {
                (Noun::Password, Bar::Word)
            } else if Words("pass pw").has(word) || (ends(&["pass"]) && ACCOUNTS.has(joined("pass"))) {
                let is_login =
                    word.len() > 4 || (!is_alone && (self.is_uppercase() || ACCOUNTS.has(qualifier)));
                (Noun::Password, if is_login { Bar::Word } else { Bar::Mixed })
            } else if ends(&["secret"]) {
                (Noun::Secret, Bar::Word)
            } else if ends(&["token"]) {
                match joined("token") {
                    qualifier if PLAIN_TOKENS.has(qualifier) => return None,
                    qualifier if SECRET_TOKENS.has(qualifier) => (Noun::Token, Bar::Word),
                    _ => (Noun::Token, Bar::Mixed),
                }
            } else if ends(&["key"]) {
                match joined("key") {
                    qualifier if PLAIN_KEYS.has(qualifier) => return None,
                    qualifier if Words("api secret").has(qualifier) => (Noun::Key, Bar::Word),
                    qualifier if SECRET_KEYS.has(qualifier) => (Noun::Key, Bar::Mixed),
                    _ if word.len() > 3 => return None,
                    _ if is_parameter || (self.is_uppercase() && !is_alone) => (Noun::Key, Bar::Random),
                    _ => (Noun::Key, Bar::Opaque),
                }
            } else if ends(&["authorization"]) {
                (Noun::Authorization, Bar::Mixed)
            } else if ends(&["cookie"]) {
                (Noun::Cookie, Bar::Random)
            } else if Words("credential credentials").has(word) {
                (Noun::Secret, Bar::Mixed)
            } else if Words("auth").has(word) {
                (Noun::Secret, if self.spelling.starts_with(b"_") { Bar::Mixed } else { Bar::Random })
            } else if is_parameter && (Words("sig signature").has(word) || ends(&["sessionid"])) {
                (Noun::Token, Bar::Random)
            } else {
                return None;
            },
        )
    }

    /// Whether it is written like an environment variable.
    pub fn is_uppercase(&self) -> bool {
        !self.spelling.iter().any(u8::is_ascii_lowercase)
    }

    pub fn is_flag(&self) -> bool {
        self.spelling.starts_with(b"-")
    }

    pub fn is_cookie(&self) -> bool {
        self.noun == Noun::Cookie
    }

    pub fn kind(&self) -> &'static str {
        match self.noun {
            Noun::Password => "password",
            Noun::Secret => "secret",
            Noun::Key => "key",
            Noun::Token => "token",
            Noun::Authorization => "authorization",
            Noun::Cookie => "cookie",
        }
    }
}

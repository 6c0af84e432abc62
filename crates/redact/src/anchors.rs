//! The short strings that make a position worth a closer look, indexed at compile time.
//!
//! The inner loop hashes three bytes and tests one bit. Anchors are compared without regard
//! to case; a detector that cares checks again.

use crate::command::Program;

use crate::marker;
use crate::text::after;
use crate::vendors::FORMATS;

/// What an anchor may be the sign of.
#[derive(Clone, Copy)]
pub enum Sign {
    Marker,
    /// A token with a fixed part. The number is its place in [`FORMATS`].
    Format(usize),
    PemBlock,
    PuttyKey,
    /// Part of a name such as `DB_PASSWORD`.
    Name,
    Bearer,
    IdentifiedBy,
    Url,
    MysqlDsn,
    Program(Program),
    Flag,
}

#[derive(Clone, Copy)]
pub struct Anchor {
    pub needle: &'static str,
    pub sign: Sign,
}

const SIGNS: &[(Sign, &[&str])] = &[
    (Sign::Marker, &[marker::OPENING]),
    (Sign::PemBlock, &["-BEGIN ", "- BEGIN "]),
    (Sign::PuttyKey, &["Private-Lines:"]),
    (Sign::Name, &["pass", "pwd", "_pw", "psk", "secret", "token", "key", "auth", "credential", "cookie"]),
    (Sign::Name, &["sig=", "signature=", "sessionid="]),
    (Sign::Bearer, &["bearer "]),
    (Sign::IdentifiedBy, &["identified "]),
    (Sign::Url, &["://", r":\/\/"]),
    (Sign::MysqlDsn, &["@tcp("]),
    (Sign::Program(Program::Curl), &["curl"]),
    (Sign::Program(Program::Mysql), &["mysql", "mariadb"]),
    (Sign::Program(Program::Sshpass), &["sshpass"]),
    (Sign::Program(Program::Login), &["login", "mongo"]),
    (Sign::Program(Program::Redis), &["redis-cli", "valkey-cli"]),
    (Sign::Program(Program::Sqlcmd), &["sqlcmd"]),
    (Sign::Program(Program::Ldap), &["ldap"]),
    (Sign::Flag, &[" -p", " -u", " -a", " -b", " -w", "--user", "--proxy-user"]),
    (Sign::Flag, &[" -su", " -ku", " -vu"]),
];

/// Room for anchors. The build fails if they outgrow it.
const CAPACITY: usize = 288;

/// The link that ends a chain of anchors.
const END: u16 = u16::MAX;

struct Index {
    /// One bit for each value of [`hash`].
    filter: [u8; 1 << 13],
    /// The first anchor for each high byte of the hash.
    first: [u16; 256],
    next: [u16; CAPACITY],
    anchors: [Anchor; CAPACITY],
    len: u16,
}

static INDEX: Index = Index::build();

/// Hashes the first three of four bytes, with letters folded to lowercase.
const fn hash(bytes: [u8; 4]) -> usize {
    let folded = (u32::from_le_bytes(bytes) | 0x20_20_20) << 8;
    (folded.wrapping_mul(0x9E37_79B1) >> 16) as usize
}

impl Index {
    const fn build() -> Self {
        let mut index = Self {
            filter: [0; _],
            first: [END; _],
            next: [END; _],
            anchors: [Anchor { needle: "", sign: Sign::Marker }; _],
            len: 0,
        };
        let mut i = 0;
        while i < SIGNS.len() {
            index.add(SIGNS[i].0, SIGNS[i].1);
            i += 1;
        }
        // A chain yields the last anchor added first, so this keeps the order of the table.
        let mut i = FORMATS.len();
        while i > 0 {
            i -= 1;
            index.add(Sign::Format(i), FORMATS[i].needles);
        }
        index
    }

    const fn add(&mut self, sign: Sign, mut needles: &[&'static str]) {
        while let [needle, rest @ ..] = needles {
            let &[a, b, c, ..] = needle.as_bytes() else { panic!("an anchor needs three bytes") };
            let hash = hash([a, b, c, 0]);
            self.filter[hash / 8] |= 1 << (hash % 8);
            self.anchors[self.len as usize] = Anchor { needle, sign };
            self.next[self.len as usize] = self.first[hash >> 8];
            self.first[hash >> 8] = self.len;
            self.len += 1;
            needles = rest;
        }
    }
}

/// The first position in `from..to` where an anchor may start.
pub fn next_candidate(text: &[u8], from: usize, to: usize) -> Option<usize> {
    let span = text.get(from..text.len().min(to + 3))?;
    let offset = span.array_windows().position(|&bytes| {
        let hash = hash(bytes);
        INDEX.filter[hash / 8] & (1 << (hash % 8)) != 0
    })?;
    Some(from + offset)
}

/// The anchors that start at `position`, formats first.
pub fn starting_at(text: &[u8], position: usize) -> impl Iterator<Item = Anchor> {
    let mut link = text[position..].first_chunk().map_or(END, |&bytes| INDEX.first[hash(bytes) >> 8]);
    std::iter::from_fn(move || {
        let anchor = *INDEX.anchors.get(usize::from(link))?;
        link = INDEX.next[usize::from(link)];
        Some(anchor)
    })
    .filter(move |anchor| after(text, position, anchor.needle).is_some())
}

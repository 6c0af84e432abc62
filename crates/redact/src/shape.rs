//! Tells generated strings from the words and identifiers that people write.

use crate::text::{Words, at, skip};

/// What a value must look like to count as a secret. The weaker the context, the higher the bar.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bar {
    /// Anything that is not a placeholder: `swordfish`.
    Word,
    /// Clearly not a word: `hunter2`.
    Mixed,
    /// Long and machine-made.
    Random,
    /// Random, and not possibly a digest or a UUID.
    Opaque,
}

impl Bar {
    pub fn is_met_by(self, value: &[u8]) -> bool {
        match self {
            Self::Word => value.len() >= 4 && value.iter().any(u8::is_ascii_alphanumeric),
            Self::Mixed => is_mixed(value) || is_random(value),
            Self::Random => is_random(value),
            Self::Opaque => value.len() >= 20 && is_random(value) && !has_digest(value),
        }
    }
}

/// The words and numbers of an identifier: `HTTPServer_v2` has `HTTP`, `Server`, `v` and `2`.
pub fn pieces(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = skip(text, end, usize::MAX, |b| !b.is_ascii_alphanumeric());
        let run = |from, class: fn(&u8) -> bool| skip(text, from, usize::MAX, |b| class(&b));
        end = match text.get(start)? {
            b'0'..=b'9' => run(start, u8::is_ascii_digit),
            _ => match run(start, u8::is_ascii_uppercase) {
                capitals_end if capitals_end <= start + 1 => run(capitals_end, u8::is_ascii_lowercase),
                capitals_end => capitals_end - usize::from(at(text, capitals_end).is_ascii_lowercase()),
            },
        };
        Some(&text[start..end])
    })
}

pub fn is_number(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_digit)
}

/// Whether a piece could be spoken: it has vowels, and no long run without one.
fn is_pronounceable(piece: &[u8]) -> bool {
    let is_vowel = |b: &u8| matches!(b.to_ascii_lowercase(), b'a' | b'e' | b'i' | b'o' | b'u' | b'y');
    (3..=24).contains(&piece.len())
        && piece.iter().filter(|b| is_vowel(b)).count() * 6 >= piece.len()
        && piece.split(is_vowel).all(|consonants| consonants.len() <= 4)
}

/// Whether `text` is mostly made of words, as identifiers and paths are.
pub fn is_wordy(text: &[u8]) -> bool {
    let (mut spoken, mut total, mut count) = (0, 0, 0);
    for piece in pieces(text) {
        spoken += if is_pronounceable(piece) { piece.len() } else { 0 };
        total += piece.len();
        count += 1;
    }
    let rare_letters =
        text.iter().filter(|b| matches!(b.to_ascii_lowercase(), b'j' | b'q' | b'x' | b'z')).count();
    let is_odd = rare_letters >= 3 && rare_letters * 8 >= total;
    !is_odd && spoken * 10 >= total * 7 && total * 2 >= count * 7
}

/// Whether `text` is several words joined by punctuation, such as `your-key-goes-here`.
pub fn is_phrase(text: &[u8]) -> bool {
    let is_word = |part: &[u8]| {
        let (letters, digits) = part.split_at(skip(part, 0, usize::MAX, |b| b.is_ascii_alphabetic()));
        let tail = letters.get(1..).unwrap_or_default();
        let has_one_case =
            tail.iter().all(u8::is_ascii_lowercase) || letters.iter().all(u8::is_ascii_uppercase);
        has_one_case
            && (letters.len() <= 5 || is_pronounceable(letters))
            && digits.len() <= 5
            && is_number(digits)
    };
    let is_joint = |b: &u8| b"-_./".contains(b);
    text.iter().any(is_joint) && text.split(is_joint).all(|part| is_word(part) || is_wordy(part))
}

pub fn is_random(text: &[u8]) -> bool {
    text.len() >= 16
        && text.iter().all(u8::is_ascii_graphic)
        && text.iter().any(u8::is_ascii_alphabetic)
        && !is_phrase(text)
        && !is_wordy(text)
}

/// Whether the longest part of `text` is hexadecimal, as in a UUID or `linux-node-` and a hash.
fn has_digest(text: &[u8]) -> bool {
    let longest =
        text.split(|b| !b.is_ascii_alphanumeric()).max_by_key(|part| part.len()).unwrap_or_default();
    longest.strip_prefix(b"0x").unwrap_or(longest).iter().all(u8::is_ascii_hexdigit)
}

/// Whether `text` has only the punctuation of issued keys, and none of code or patterns.
pub fn is_key_like(text: &[u8]) -> bool {
    let is_allowed =
        |b: &u8| b.is_ascii_alphanumeric() || b"-_+/=.~%:".contains(b) || (text.len() >= 12 && is_symbol(b));
    text.iter().all(is_allowed)
}

/// Whether `text` is named like a constant: `D3D_TOKEN_TYPE`.
pub fn is_constant(text: &[u8]) -> bool {
    text.contains(&b'_')
        && text.iter().all(|&b| b.is_ascii_uppercase() || b.is_ascii_digit() || b == b'_')
        && text.split(|&b| b == b'_').all(|part| part.len() <= 16 && pieces(part).count() <= 4)
}

/// Whether `byte` is punctuation that passwords have and words, paths and identifiers do not.
pub fn is_symbol(byte: &u8) -> bool {
    b"!@#$%^&*+?~".contains(byte)
}

fn is_mixed(text: &[u8]) -> bool {
    if text.len() < 6 || text.contains(&b' ') || !text.iter().any(u8::is_ascii_alphabetic) {
        return false;
    }
    // Punctuation at either end of a word is emphasis.
    let has_inner_symbol = text.split(is_symbol).filter(|part| !part.is_empty()).count() > 1;
    has_inner_symbol
        || is_scrambled(text)
        || (text.iter().any(u8::is_ascii_digit) && !is_technical_term(text))
}

/// Whether letters change case more often than they do in any identifier.
fn is_scrambled(text: &[u8]) -> bool {
    let count = pieces(text).count();
    let is_unbroken = text.iter().all(|b| b.is_ascii_alphabetic() || is_symbol(b));
    is_unbroken
        && text.len() >= 8
        && count >= 3
        && count * 7 >= text.len() * 2
        && !is_wordy(text)
        && (count > 3 || pieces(text).filter(|piece| is_pronounceable(piece)).count() < 2)
}

/// Whether the digits in `text` belong to terms such as `sha256`, `Uint8Array` or `128-bit`.
pub fn is_technical_term(text: &[u8]) -> bool {
    const STEMS: Words = Words(
        "aes argon b base blake bytes chacha char crc curve ec ed es f fido float hs i int ipv iso k md oauth \
         p pbkdf pkcs poly ps rc rfc rs rsa s secp sha ssh tls u uint utf uuid v win x",
    );
    const UNITS: Words = Words("bit bits byte bytes char chars character characters digit digits fa id");
    let mut previous: &[u8] = b"";
    let mut rest = pieces(text).peekable();
    let mut has_number = false;
    while let Some(piece) = rest.next() {
        let fits = if is_number(piece) {
            has_number = true;
            STEMS.has(previous) || rest.peek().is_some_and(|next| UNITS.has(next))
        } else {
            is_pronounceable(piece) || STEMS.has(piece) || UNITS.has(piece)
        };
        if !fits {
            return false;
        }
        previous = piece;
    }
    has_number
}

//! Recognises what stands in for a secret: placeholders, variable references, paths and types.

use crate::shape::{is_constant, is_number, is_phrase, is_random, is_technical_term, is_wordy, pieces};
use crate::text::{Words, after, after_any, contains, ends_with, skip};

/// The words from which people build a stand-in such as `my-api-key`.
const STAND_IN_WORDS: Words = Words(
    "a access account actual admin an api app auth bar baz bearer change client code cookie credential \
     credentials current database db default dev dummy empty fake foo goes id in insert invalid is it jwt key \
     keys long me mock my name new not oauth old or other pass passphrase passwd password personal phrase private \
     pw pwd random real refresh replace root sample secret secrets secure session set some string strong test the \
     this to token tokens user username val valid value with wrong",
);

/// Whole values that name a type, a setting or the lack of a value.
const RESERVED: Words = Words(
    "allow always any array async auto await basic bcrypt blank bool boolean break buffer bytes changeit changeme char \
     const continue deny dict disabled double enabled encrypted error expired false float foobar function hashed \
     hidden ignore include incorrect inherit input integer lambda list literal long masked missing \
     never nil none null nullptr number object omit omitted optional plain plaintext prompt raise read \
     redacted removed required return same-origin scrypt self stdin str text todo true tuple typeof undefined unknown \
     unset unused varchar void write yield",
);

/// "Password" as the label of a form in other languages.
const TRANSLATIONS: Words =
    Words("adgangskode heslo kennwort lozinka parola passord passwort salasana senha wachtwoord");

pub fn is_placeholder(value: &[u8]) -> bool {
    is_filler(value)
        || is_reference(value)
        || is_location(value)
        || is_version(value)
        || is_description(value)
}

/// Whether `value` is mostly `xxxx`, `0000` or `****`.
pub fn is_filler(value: &[u8]) -> bool {
    let repeats = value.array_windows().filter(|[a, b]| a == b && b"xX0*#.".contains(a)).count();
    repeats >= 2 && repeats * 5 >= value.len() * 2
}

/// Whether `value` is filled in later: `$TOKEN`, `{{ key }}`, `<your-key>`, `%s`, `API_KEY`.
fn is_reference(value: &[u8]) -> bool {
    let is_name = |name: &[u8]| {
        let is_uniform = !name.iter().any(u8::is_ascii_lowercase) || name.iter().all(u8::is_ascii_lowercase);
        name.iter().all(|&b| b.is_ascii_alphanumeric() || b"_-.:>".contains(&b))
            && (is_uniform || is_wordy(name) || is_phrase(name))
    };
    // People end passwords with numbers, and seldom variables.
    let is_numbered = matches!(value, [.., b'0'..=b'9', b'0'..=b'9']) && !is_technical_term(value);
    let is_wrapped = match value {
        [b'$', b'{' | b'(', ..]
        | [b'\\', b'$', ..]
        | [b'$', b'$', b'{' | b'(', ..]
        | [b'{', b'{' | b'%', ..]
        | [b'<', b'%' | b'?', ..] => true,
        [b'{', .., b'}'] | [b'<', .., b'>'] | [b'[', .., b']'] | [b'_', b'_', .., b'_', b'_'] => {
            !is_random(value)
        }
        [b'$', b'$', name @ ..] | [b'%', name @ .., b'%'] | [b'@', name @ .., b'@'] => is_name(name),
        [b'$' | b'<' | b'{' | b'[' | b'(' | b':', name @ ..] => is_name(name) && !is_numbered,
        [b'%', b's' | b'v' | b'q' | b'd', rest @ ..] => {
            rest.len() < 8 && !rest.first().is_some_and(u8::is_ascii_alphanumeric)
        }
        _ => false,
    };
    let is_abridged = ["...", "…", "****"].iter().any(|mark| contains(value, mark));
    is_wrapped || is_abridged || (is_constant(value) && !is_numbered) || has_interpolation(value)
}

/// Whether `value` holds `{name}`, `$(name)`, `%(name)` or `$NAME`.
fn has_interpolation(value: &[u8]) -> bool {
    let is_name_then = |rest: &[u8], closer: u8| {
        let is_name = |name: &[u8]| name.len() <= 1 || is_wordy(name) || is_phrase(name);
        rest.iter().take(64).position(|&b| b == closer).is_some_and(|end| is_name(&rest[..end]))
    };
    (0..value.len()).any(|i| match &value[i..] {
        [b'{', rest @ ..] => is_name_then(rest, b'}'),
        [b'$' | b'%', b'(', rest @ ..] => is_name_then(rest, b')'),
        [b'-' | b'_' | b':' | b'/', b'$', name @ ..] => name.iter().take(3).all(u8::is_ascii_uppercase),
        _ => false,
    })
}

/// Whether `value` is a version requirement, as a package named `auth-token` has in a manifest.
fn is_version(value: &[u8]) -> bool {
    let numbers = &value[skip(value, 0, 2, |b| b"^~<>=".contains(&b))..];
    numbers.split(|&b| b == b'.').map(is_number).eq([true; 3])
}

/// Whether `value` says where the secret is kept, or is a hash or ciphertext of it.
fn is_location(value: &[u8]) -> bool {
    const SCHEMES: &[&str] = &[
        "./",
        "../",
        "~/",
        "arn:",
        "env:",
        "file:",
        "vault:",
        "ENC[",
        "ENC(",
        "sha256:",
        "sha256-",
        "sha512-",
        "$2a$",
        "$2b$",
        "$2y$",
        "$5$",
        "$6$",
        "$argon2",
        "pbkdf2_",
        "-----",
        "process.env",
        "os.environ",
    ];
    const FILES: &[&str] = &[".pem", ".key", ".json", ".txt", ".p12", ".yml", ".yaml", ".html"];
    let is_path = after_any(value, 0, &["/", r"\/"]).is_some()
        && (is_phrase(value)
            || is_wordy(value)
            || !value.iter().any(|b| b.is_ascii_uppercase() || b.is_ascii_digit()));
    is_path
        || after_any(value, 0, SCHEMES).is_some()
        || FILES.iter().any(|extension| ends_with(value, extension))
        || contains(value, "://")
}

/// Whether `value` describes a secret in words.
fn is_description(value: &[u8]) -> bool {
    const GIVEAWAYS: Words = Words("your yours here placeholder redacted changeme todo example");
    const OPENINGS: &[&str] = &["your", "example", "changeme", "replace", "insert", "placeholder"];
    let is_spelled_out = || is_wordy(value) || is_phrase(value);
    RESERVED.has(value)
        || TRANSLATIONS.has(value)
        || after(value, 0, "my").is_some_and(|rest| STAND_IN_WORDS.has(&value[rest..]))
        || value.iter().all(|&b| b.is_ascii_alphabetic() && b == value[0])
        || (value.iter().all(|&b| b.is_ascii_alphabetic() || b"-_. ".contains(&b))
            && pieces(value).all(|piece| STAND_IN_WORDS.has(piece)))
        || (!pieces(value).any(is_number) && after_any(value, 0, OPENINGS).is_some())
        || (is_spelled_out() && pieces(value).any(|piece| GIVEAWAYS.has(piece)))
}

/// Whether `value` is a stand-in with a number after it, as in `password2`.
pub fn is_numbered_stand_in(value: &[u8]) -> bool {
    pieces(value).all(|piece| (is_number(piece) && piece.len() == 1) || STAND_IN_WORDS.has(piece))
}

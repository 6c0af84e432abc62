//! Plants made-up secrets in the places where people leave them, and counts those that survive.
//!
//! Nothing here reads the rule table, and values are not filtered to what the rules can catch.

use fastrand::Rng;

use crate::samples::{VENDOR_TOKENS, assemble, marked};

const TRIALS: usize = 20_000;

const ANYWHERE: &[&str] = &[
    "{}",
    "Try {} instead.",
    "これを使って{}ください",
    r#"{"output":"done\n{}\n"}"#,
    "| staging | `{}` |",
    "client = Client(\"{}\")",
    "Error: 401 (invalid credential '{}')",
];

const ASSIGNMENTS: &[&str] = &[
    "{NAME}={}",
    "export {NAME}='{}'",
    "docker run -e {NAME}={} image",
    "environment:\n  - {NAME}={}\n",
    "env:\n  {NAME}: {}\n",
    "service:\n  {name}: {}\n  port: 80",
    "{name}: \"{}\"",
    "{\"{name}\": \"{}\", \"debug\": true}",
    r#"{"body":"{\"{name}\":\"{}\"}"}"#,
    r#"{"file":"HOST=a\n{NAME}={}\nPORT=1"}"#,
    "[main]\n{name} = {}\n",
    "app.{name}={}",
    "<{name}>{}</{name}>",
    "let {name} = \"{}\";",
    "connect({name}='{}')",
    "tool --{name}={} run",
    "I set `{NAME}={}` and it still fails",
];

const PASSWORD_PLACES: &[&str] = &[
    "postgres://app:{}@db.internal:5432/app",
    "curl -s -u 'deploy:{}' https://host/api",
    "mysql -h db -u root -p{} app",
    "docker login -u ci -p {} registry.host",
    "sshpass -p '{}' ssh host",
    "Server=db;User Id=sa;Password={};Encrypt=true",
    "machine host login ci password {}",
    "tool --password {}",
];

const KEY_PLACES: &[&str] = &[
    "Authorization: Bearer {}",
    "curl -H 'X-Api-Key: {}' https://host",
    "https://host/v2/items?limit=5&access_token={}&sort=asc",
    "Cookie: lang=en; session={}",
    "my API key is {}, can you check it?",
];

const PROSE: &[&str] = &[
    "the password is {}",
    "The password for the admin account is {}. Can you log in?",
    "use password {} for now",
    "user: admin, password: {}, port 22",
    "| Password | {} |",
];

const PASSWORD_NAMES: &[&str] =
    &["password", "db_password", "smtp_pass", "admin_passwd", "passphrase", "redis_pwd"];
const KEY_NAMES: &[&str] =
    &["api_key", "client_secret", "access_token", "secret_key", "token", "deploy_token", "encryption_key"];

const KEYS: &[&str] =
    &["‹h32›", "‹h40›", "‹h64›", "‹g1›", "‹a16›", "‹a24›", "‹a40›", "‹u43›", "‹b40›", "‹b42›==", "‹U20›"];
const GENERATED_PASSWORDS: &[&str] = &["‹a10›", "‹a16›", "‹p12›", "‹p20›", "‹b24›"];
const WORDS: &[&str] = &[
    "dragon",
    "sunshine",
    "marmalade",
    "falcon",
    "winter",
    "liverpool",
    "octopus",
    "qwerty",
    "letmein",
    "biscuit",
];

fn pick(options: &[&str], rng: &mut Rng) -> String {
    options[rng.usize(..options.len())].to_owned()
}

fn human_password(rng: &mut Rng) -> String {
    let word = pick(WORDS, rng);
    let capitalised = word[..1].to_uppercase() + &word[1..];
    match rng.u8(..7) {
        0 => word,
        1 => word + "‹d2›",
        2 => capitalised + "20‹d2›!",
        3 => capitalised.replace('e', "3").replace('o', "0").replace('a', "@") + "‹d1›",
        4 => format!("{word}-{}-{}", pick(WORDS, rng), pick(WORDS, rng)),
        5 => format!("{capitalised}_‹d3›"),
        _ => capitalised + &pick(WORDS, rng),
    }
}

fn key_block(rng: &mut Rng) -> String {
    let label = pick(&["", "RSA ", "EC ", "OPENSSH ", "ENCRYPTED "], rng) + "PRIVATE KEY";
    let line_break = pick(&["\n", "\r\n", "\\n", "\n    ", " "], rng);
    let lines = format!("‹b64›{line_break}").repeat(rng.usize(1..26));
    let closing = if rng.bool() { format!("{line_break}-----END {label}-----") } else { String::new() };
    format!("-----BEGIN {label}-----{line_break}{lines}‹b{}›{closing}", rng.usize(1..64))
}

pub fn report(seed: u64, list: bool) {
    type Generator = fn(&mut Rng) -> String;
    let vendor: Generator = |rng| VENDOR_TOKENS[rng.usize(..VENDOR_TOKENS.len())].1.to_owned();
    let key: Generator = |rng| pick(KEYS, rng);
    let generated: Generator = |rng| pick(GENERATED_PASSWORDS, rng);
    let groups: [(&str, Generator, &[&str], &[&str]); _] = [
        ("vendor tokens, anywhere", vendor, ANYWHERE, KEY_NAMES),
        ("private keys, half unfinished", key_block, ANYWHERE, KEY_NAMES),
        ("unprefixed keys, assigned", key, ASSIGNMENTS, KEY_NAMES),
        ("unprefixed keys, headers and URLs", key, KEY_PLACES, KEY_NAMES),
        ("generated passwords, assigned", generated, ASSIGNMENTS, PASSWORD_NAMES),
        ("generated passwords, commands and URLs", generated, PASSWORD_PLACES, PASSWORD_NAMES),
        ("generated passwords, prose", generated, PROSE, PASSWORD_NAMES),
        ("human passwords, assigned", human_password, ASSIGNMENTS, PASSWORD_NAMES),
        ("human passwords, commands and URLs", human_password, PASSWORD_PLACES, PASSWORD_NAMES),
        ("human passwords, prose", human_password, PROSE, PASSWORD_NAMES),
    ];
    println!("Misses of {TRIALS} each, seed {seed}. A secret is missed if any byte of it is left.");
    let rng = &mut Rng::with_seed(seed);
    for (group, generate, places, names) in groups {
        let mut missed = 0;
        for _ in 0..TRIALS {
            let name = pick(names, rng);
            let place = pick(places, rng).replace("{name}", &name).replace("{NAME}", &name.to_uppercase());
            let sample = assemble(&place.replace("{}", &marked(&generate(rng))), rng);
            let secret = &sample.secrets[0];
            let findings = ctx_redact::find(&sample.text);
            if !findings
                .iter()
                .any(|found| found.range.start <= secret.start && secret.end <= found.range.end)
            {
                missed += 1;
                if list {
                    println!("  missed\t{group}\t{:?}", ctx_redact::redact(&sample.text));
                }
            }
        }
        println!("  {group:<40}{missed:>6}{:>7.2}%", 100.0 * f64::from(missed) / TRIALS as f64);
    }
}

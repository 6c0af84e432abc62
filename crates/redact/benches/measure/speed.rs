//! Times the first call in a new process, bulk text, and inputs built to be slow.

use std::hint::black_box;
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use ctx_redact::{redact, redact_prefix};

use crate::samples::assemble;

pub const CHILD_FLAG: &str = "--time-first-call";

const CHAT: &str = "\
The login test fails after the refactor: the token is refreshed, but the password check in
`src/auth/session.rs` still reads the old key. See https://example.com/docs/auth?page=2 for the flow.

```rust
let token = store.get(&key).ok_or(Error::Missing)?;
let user = User { name: form.name, password: hash(&form.password) };
```

I ran `curl -s http://localhost:8080/health` and got status: 200, so the server is up. Could you look at
why the second request is rejected, and add a test that covers a session that has run out? Keep the public
interface as it is, since two other services depend on it, and set max_tokens = 4096 in the settings.
";

/// Units that, repeated, make a detector start often and read far before it refuses.
#[rustfmt::skip]
const SLOW_UNITS: &[&str] = &[
    "a", "\\", "sk-", "eyJ", "key", "key=", "password=", "password:\"", "password=your-", "PASSWORD=hunter2 ", "token is ",
    "://a:", "://a:b", "curl -u ", "mysql -p$", "Cookie: a=b; ", "cookie=", "cookie=a=b; ", "PWD=a1@[REDACTED:x]", "Bearer ", "[REDACTED:", "glpat-",
    "-BEGIN PRIVATE KEY- ", "secret_key.", "password for a ",
];

/// Runs in the child: the text arrives on stdin, so that nothing has touched the library before.
pub fn time_first_call() -> io::Result<()> {
    let mut text = String::new();
    io::stdin().read_to_string(&mut text)?;
    black_box(Instant::now());
    let started = Instant::now();
    black_box(redact(black_box(&text)));
    println!("{}", started.elapsed().as_secs_f64() * 1e6);
    Ok(())
}

fn first_call_micros(text: &str) -> io::Result<f64> {
    let mut command = Command::new(std::env::current_exe()?);
    let mut child = command.arg(CHILD_FLAG).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    child.stdin.take().expect("stdin is piped").write_all(text.as_bytes())?;
    String::from_utf8_lossy(&child.wait_with_output()?.stdout).trim().parse().map_err(io::Error::other)
}

/// The seconds that the fastest of three runs takes.
fn seconds<T>(work: impl Fn() -> T) -> f64 {
    let time = |_| {
        let started = Instant::now();
        black_box(work());
        started.elapsed().as_secs_f64()
    };
    (0..3).map(time).fold(f64::INFINITY, f64::min)
}

fn repeated(unit: &str, bytes: usize) -> String {
    unit.repeat(bytes.div_ceil(unit.len()))
}

pub fn report() -> io::Result<()> {
    let secrets =
        assemble("GITHUB_TOKEN=ghp_‹a36›\nDB_PASSWORD=hunter2\n", &mut fastrand::Rng::with_seed(1)).text;
    let chat = repeated(CHAT, 6000);
    for (label, text) in [("no secret", chat.clone()), ("two secrets", secrets + &chat)] {
        let mut times = (0..300).map(|_| first_call_micros(&text)).collect::<io::Result<Vec<_>>>()?;
        times.sort_by(f64::total_cmp);
        let [median, slow] = [50, 95].map(|percentile| times[times.len() * percentile / 100]);
        println!(
            "First call, {} bytes, {label}: median {median:.0} µs, 95th percentile {slow:.0} µs",
            text.len()
        );
    }

    let bulk = repeated(CHAT, 32_000_000);
    println!("Chat in bulk: {:.0} MB/s", 32.0 / seconds(|| redact(&bulk)));
    for text in [&chat, &bulk] {
        println!(
            "4 KB prefix of {} bytes: {:.0} µs",
            text.len(),
            seconds(|| redact_prefix(text, 4096)) * 1e6
        );
    }

    println!("MB/s on 0.25 MB and 2 MB of one repeated unit. Equal rates mean linear time.");
    for unit in SLOW_UNITS {
        let [small, large] = [250_000, 2_000_000].map(|bytes| {
            let text = repeated(unit, bytes);
            bytes as f64 / 1e6 / seconds(|| redact(&text))
        });
        println!("  {unit:<24}{small:>8.1}{large:>8.1}");
    }
    Ok(())
}

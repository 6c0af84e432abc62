//! How long to wait when a server says "too many requests". It has done nothing, so any request may go again.

use std::time::Duration;

/// Past this the refusal is reported, since a person or an agent is waiting too.
const MAX_TOTAL: Duration = Duration::from_secs(45);
const SHORTEST: Duration = Duration::from_secs(1);

/// The pause before the next try, if there should be one, after pauses that add up to `waited`.
pub fn next_pause(retry_after: Option<&str>, waited: Duration) -> Option<Duration> {
    let asked = retry_after.and_then(|seconds| seconds.trim().parse().ok()).map(Duration::from_secs);
    let pause = asked.unwrap_or(waited).max(SHORTEST);
    (waited.saturating_add(pause) <= MAX_TOTAL).then_some(pause)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_as_told_or_ever_longer_and_then_gives_up() {
        // Columns: Retry-After, seconds waited so far, next pause.
        let cases = [
            (Some("3"), 0, Some(3)),
            (Some("0"), 0, Some(1)),
            (Some("3"), 43, None),
            (Some("3600"), 0, None),
            (Some("18446744073709551615"), 1, None),
            (Some("Fri, 31 Dec 2027 23:59:59 GMT"), 4, Some(4)),
            (None, 0, Some(1)),
            (None, 16, Some(16)),
            (None, 32, None),
        ];
        for (retry_after, waited, expected) in cases {
            let pause = next_pause(retry_after, Duration::from_secs(waited));
            assert_eq!(pause.map(|pause| pause.as_secs()), expected, "{retry_after:?} after {waited}");
        }
    }
}

//! A number of requests a minute for each key. A whole minute's worth may come at once.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const MINUTE: Duration = Duration::from_secs(60);

pub struct Allowance<K> {
    /// How long one request takes to be paid off.
    cost: Duration,
    accounts: Mutex<Accounts<K>>,
}

struct Accounts<K> {
    paid_off_at: HashMap<K, Instant>,
    swept_at: Instant,
}

impl<K: Eq + Hash> Allowance<K> {
    /// 0 means no limit.
    pub fn per_minute(requests: u32) -> Allowance<K> {
        let accounts = Accounts { paid_off_at: HashMap::new(), swept_at: Instant::now() };
        Allowance { cost: MINUTE.checked_div(requests).unwrap_or_default(), accounts: accounts.into() }
    }

    /// Counts a request, or says how long it must wait.
    pub fn spend(&self, key: K, now: Instant) -> Result<(), Duration> {
        let mut accounts = self.accounts();
        if now > accounts.swept_at + MINUTE {
            accounts.paid_off_at.retain(|_, paid_off_at| *paid_off_at + MINUTE > now);
            accounts.swept_at = now;
        }
        let paid_off_at = accounts.paid_off_at.entry(key).or_insert(now);
        let later = now.max(*paid_off_at) + self.cost;
        if later > now + MINUTE {
            return Err(later - (now + MINUTE));
        }
        *paid_off_at = later;
        Ok(())
    }

    /// A key is forgotten once it has been idle for a minute or two.
    pub fn knows(&self, key: &K) -> bool {
        self.accounts().paid_off_at.contains_key(key)
    }

    pub fn forget(&self, key: &K) {
        self.accounts().paid_off_at.remove(key);
    }

    fn accounts(&self) -> MutexGuard<'_, Accounts<K>> {
        self.accounts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_passes_and_then_requests_are_spaced() {
        let (allowance, start) = (Allowance::per_minute(3), Instant::now());
        // Columns: second, key, seconds to wait.
        let cases = [
            (0, "a", None),
            (0, "a", None),
            (0, "a", None),
            (0, "a", Some(20)),
            (5, "a", Some(15)),
            (5, "b", None),
            (20, "a", None),
            (20, "a", Some(20)),
            (500, "a", None),
        ];
        for (second, key, expected) in cases {
            let wait = allowance.spend(key, start + Duration::from_secs(second)).err();
            assert_eq!(wait.map(|wait| wait.as_secs()), expected, "{key} at {second}");
        }
        assert!(allowance.knows(&"a") && !allowance.knows(&"b"));
    }

    #[test]
    fn zero_is_no_limit() {
        let (allowance, now) = (Allowance::per_minute(0), Instant::now());
        assert!((0..100_000).all(|_| allowance.spend((), now).is_ok()));
    }
}

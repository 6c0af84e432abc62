//! How many sessions each agent had on each day.

use std::collections::BTreeMap;

use jiff::civil::Date;
use jiff::{Timestamp, ZonedDateTime};

const DAYS: usize = 42;

#[derive(Debug, PartialEq)]
pub struct Activity {
    /// In the local zone, up to today.
    pub days: Vec<Date>,
    /// The busiest first.
    pub series: Vec<Series>,
}

#[derive(Debug, PartialEq)]
pub struct Series {
    pub harness: String,
    /// One for each day.
    pub counts: Vec<u32>,
}

impl Activity {
    /// A session counts on the day of its last activity. One from a clock that runs ahead counts today.
    pub(super) fn of<'a>(
        sessions: impl Iterator<Item = (&'a str, Timestamp)>,
        now: &ZonedDateTime,
    ) -> Activity {
        let earlier = std::iter::successors(Some(now.date()), |day| day.yesterday().ok());
        let mut days: Vec<_> = earlier.take(DAYS).collect();
        days.reverse();
        let start =
            |day: &Date| day.to_zoned_datetime(now.time_zone().clone()).ok().map(|day| day.timestamp());
        let starts: Vec<_> = days.iter().map(start).collect();
        let mut counts = BTreeMap::new();
        for (harness, time) in sessions {
            if let Some(day) = starts.partition_point(|start| *start <= Some(time)).checked_sub(1) {
                counts.entry(harness).or_insert_with(|| vec![0; days.len()])[day] += 1;
            }
        }
        let mut series: Vec<_> = counts
            .into_iter()
            .map(|(harness, counts)| Series { harness: harness.to_owned(), counts })
            .collect();
        series.sort_by_key(|series| std::cmp::Reverse(series.counts.iter().sum::<u32>()));
        Activity { days, series }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_is_the_local_one() {
        let now: ZonedDateTime = "2027-01-13T10:00+09:00[+09:00]".parse().unwrap();
        let sessions = [
            ("aider", "2027-01-12T14:59:59Z"),
            ("codex", "2027-01-12T15:00:00Z"),
            ("codex", "2030-01-01T00:00:00Z"),
            ("cursor", "2026-01-01T00:00:00Z"),
        ];
        let activity =
            Activity::of(sessions.into_iter().map(|(name, time)| (name, time.parse().unwrap())), &now);
        let ends = activity.series.iter().map(|series| (series.harness.as_str(), &series.counts[DAYS - 2..]));
        assert_eq!(Vec::from_iter(ends), [("codex", &[0, 2][..]), ("aider", &[1, 0])]);
    }
}

//! Dates as people type them. One with no offset is taken as UTC.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;

/// The last two are rivals: `01/02/2027` fits both, and is refused rather than guessed.
const SPELLINGS: [&str; 13] = [
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d %B %Y", "%d %b %Y", "%d-%b-%Y", "%B %d %Y",
    "%b %d %Y", "%d-%m-%Y", "%m-%d-%Y", "%d/%m/%Y", "%m/%d/%Y",
];

pub fn parse(text: &str) -> Option<Timestamp> {
    if let Ok(instant) = text.parse().or_else(|_| text.replace(" +", "+").replace(" -", "-").parse()) {
        return Some(instant);
    }
    let civil = text.parse::<DateTime>().ok().or_else(|| spelled(text).map(DateTime::from))?;
    TimeZone::UTC.to_timestamp(civil).ok()
}

fn spelled(text: &str) -> Option<Date> {
    let text = text.replace(',', "");
    let mut readings = SPELLINGS
        .iter()
        .filter_map(|spelling| Date::strptime(spelling, &text).ok())
        .filter(|date| date.year() >= 1000);
    let first = readings.next()?;
    readings.all(|other| other == first).then_some(first)
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_common_spellings_and_refuses_ambiguous_ones() {
        let midnight = Some("2027-01-24T00:00:00Z");
        let cases = [
            ("2027-01-24T10:00:00+01:00", Some("2027-01-24T09:00:00Z")),
            ("2027-01-24 10:00:00 +0100", Some("2027-01-24T09:00:00Z")),
            ("2027-01-24 10:00", Some("2027-01-24T10:00:00Z")),
            ("2027-01-24", midnight),
            ("2027-1-24", midnight),
            ("2027/01/24", midnight),
            ("24.01.2027", midnight),
            ("January 24, 2027", midnight),
            ("24 Jan 2027", midnight),
            ("01/24/2027", midnight),
            ("24/01/2027", midnight),
            ("01/02/2027", None),
            ("soon", None),
        ];
        for (text, expected) in cases {
            assert_eq!(super::parse(text).map(|instant| instant.to_string()).as_deref(), expected, "{text}");
        }
    }
}

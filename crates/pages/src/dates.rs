//! Dates as people type them. One with no offset is taken as UTC.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;

/// The last four are rivals in pairs: `01/02/2027` fits two, and is refused rather than guessed.
const DAYS: [&str; 13] = [
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d %B %Y", "%d %b %Y", "%d-%b-%Y", "%B %d %Y",
    "%b %d %Y", "%d-%m-%Y", "%m-%d-%Y", "%d/%m/%Y", "%m/%d/%Y",
];
const CLOCKS: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%p", "%I:%M%p"];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

pub fn parse(text: &str) -> Option<Timestamp> {
    let exact = || TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    text.parse().ok().or_else(exact).or_else(|| spelled(text))
}

/// Such as `Sunday, January 24th 2027, 9:30 am`, or a link to a daily note: `[[2027-01-24]]`.
fn spelled(text: &str) -> Option<Timestamp> {
    let text = text.trim_matches(['[', ']']).to_lowercase().replace(',', " ");
    let is_filler = |word: &&str| *word == "at" || WEEKDAYS.iter().any(|day| [day, &day[..3]].contains(word));
    let words: Vec<_> = text.split_whitespace().filter(|word| !is_filler(word)).collect();
    let (day, time) = words.split_at(words.iter().position(|word| word.contains(':')).unwrap_or(words.len()));
    let time = time.concat().replace("utc", "").replace("gmt", "");
    if day.is_empty() {
        return time.parse().or_else(|_| format!("{time}z").parse()).ok();
    }
    let (clock, offset) = time.split_at(time.find(['+', '-', 'z']).unwrap_or(time.len()));
    let clock = match clock {
        "" => Time::midnight(),
        _ => CLOCKS.iter().find_map(|spelling| Time::strptime(spelling, clock).ok())?,
    };
    format!("{}{}", only_day(day)?.to_datetime(clock), if offset.is_empty() { "z" } else { offset })
        .parse()
        .ok()
}

fn only_day(words: &[&str]) -> Option<Date> {
    let without_ordinal = |word: &&str| {
        let number = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending));
        number.filter(|number| number.parse::<u8>().is_ok()).unwrap_or(word.trim_end_matches('.')).to_owned()
    };
    let text = Vec::from_iter(words.iter().map(without_ordinal)).join(" ");
    let mut readings = DAYS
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
            ("Jan. 24, 2027", midnight),
            ("[[2027-01-24]]", midnight),
            ("Sunday, January 24th 2027, 9:30:00 pm", Some("2027-01-24T21:30:00Z")),
            ("January 24, 2027 at 12:30 AM", Some("2027-01-24T00:30:00Z")),
            ("1/24/2027 9:30:05 AM", Some("2027-01-24T09:30:05Z")),
            ("24.01.2027 21:30", Some("2027-01-24T21:30:00Z")),
            ("2027-01-24 10:00:00.5 UTC", Some("2027-01-24T10:00:00.5Z")),
            ("2027-01-24T10:00:00 -05:00", Some("2027-01-24T15:00:00Z")),
            ("Sun, 24 Jan 2027 10:00:00 +0100", Some("2027-01-24T09:00:00Z")),
            ("2027-01-24 10:00 IST", None),
            ("01/02/2027 10:00", None),
            ("01/02/2027", None),
            ("soon", None),
        ];
        for (text, expected) in cases {
            assert_eq!(super::parse(text).map(|instant| instant.to_string()).as_deref(), expected, "{text}");
        }
    }
}

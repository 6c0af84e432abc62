//! The times that a query names, such as "last week" or "8 May 2026".

use std::ops::Range;

use jiff::civil::Date;
use jiff::{ToSpan, ZonedDateTime};

use crate::Span;

const DAY: f32 = 86_400.0;
/// People talk about a thing after it happened, so a hit fades slowly after the period and fast before it.
const DAYS_AFTER: f32 = 7.0;
const DAYS_BEFORE: f32 = 2.0;
/// A month with no year could be that of any of this many.
const YEARS_BACK: i16 = 10;

#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const COUNTS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

/// The first day, and the one after the last.
type Days = (Date, Date);

#[derive(Debug, Default)]
pub struct Periods {
    /// Each with how likely it is the one that is meant.
    pub spans: Vec<(Span, f32)>,
    /// Which of the query's words name them.
    pub phrases: Vec<Range<usize>>,
}

impl Periods {
    /// `words` are in lower case.
    pub fn named(words: &[&str], now: &ZonedDateTime) -> Periods {
        let (mut periods, mut at) = (Periods::default(), 0);
        while at < words.len() {
            let Some((length, readings)) = phrase(&words[at..], now.date()) else {
                at += 1;
                continue;
            };
            let second = |day: Date| {
                Some(day.to_zoned_datetime(now.time_zone().clone()).ok()?.timestamp().as_second())
            };
            let spans =
                readings.into_iter().filter_map(|(from, to)| Some(Span(second(from)?, second(to)? - 1)));
            periods
                .spans
                .extend(spans.enumerate().map(|(rank, span)| (span, if rank == 0 { 1.0 } else { 0.7 })));
            periods.phrases.push(at..at + length);
            at += length;
        }
        periods
    }

    /// 1 for a span within one of the periods, and towards 0 the further it is from all.
    pub fn closeness(&self, Span(first, last): Span) -> f32 {
        let of = |&(Span(from, to), likelihood): &(Span, f32)| {
            let (after, before) = ((first - to).max(0) as f32 / DAY, (from - last).max(0) as f32 / DAY);
            let outside = if after + before > 0.0 { 0.8 } else { 1.0 };
            likelihood * outside * (-after / DAYS_AFTER - before / DAYS_BEFORE).exp()
        };
        self.spans.iter().map(of).fold(0.0, f32::max)
    }
}

pub fn names_a_time(words: &[&str]) -> bool {
    let any_day = Date::constant(2100, 1, 1);
    (0..words.len()).any(|at| phrase(&words[at..], any_day).is_some())
}

/// How many of `words` name a time, and its readings with the likeliest first.
fn phrase(words: &[&str], today: Date) -> Option<(usize, Vec<Days>)> {
    let one = |(length, days)| (length, vec![days]);
    calendar(words, today).or_else(|| relative(words, today).map(one))
}

fn calendar(words: &[&str], today: Date) -> Option<(usize, Vec<Days>)> {
    let word = |at: usize| words.get(at).copied().unwrap_or_default();
    let year = |at| word(at).parse().ok().filter(|year| (1970..=2200).contains(year));
    let day =
        |at| word(at).trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']).parse().ok().filter(|day| *day <= 31);
    let month = |at| {
        let is_named = |name: &&str| *name == word(at) || (word(at).len() > 2 && name[..3] == *word(at));
        MONTHS.iter().position(is_named).map(|index| index as i8 + 1).or((word(at) == "sept").then_some(9))
    };
    let in_month = |at| word(at).parse().ok().filter(|month| word(at).len() == 2 && (1..=12).contains(month));
    // Without one of these before it, "may" is a verb and 2048 is a size.
    let leads =
        matches!(word(0), "in" | "during" | "since" | "from" | "of" | "last" | "early" | "mid" | "late");
    let of = usize::from(word(1) == "of");

    let (length, named_year, month, day) = match (year(0), month(0), day(0), month(1 + of)) {
        (Some(year), ..) => (2 + usize::from(day(2).is_some()), Some(year), Some(in_month(1)?), day(2)),
        (_, Some(month), ..) if year(1 + of).is_some() => (2 + of, year(1 + of), Some(month), None),
        (_, Some(month), ..) => (2 + usize::from(year(2).is_some()), year(2), Some(month), Some(day(1)?)),
        (_, _, Some(day), Some(month)) => {
            (2 + of + usize::from(year(2 + of).is_some()), year(2 + of), Some(month), Some(day))
        }
        _ if leads && calendar(&words[1..words.len().min(4)], today).is_some() => return None,
        _ if leads && month(1).is_some() => (2, None, month(1), None),
        _ if leads => (2, Some(year(1)?), None, None),
        _ => return None,
    };
    let reading = |year: i16| {
        let first = Date::new(year, month.unwrap_or(1), day.unwrap_or(1)).ok()?;
        let length = day.map(|_| 1.day()).or(month.map(|_| 1.month())).unwrap_or(1.year());
        Some((first, first.checked_add(length).ok()?))
    };
    let readings: Vec<_> = match named_year {
        Some(year) => reading(year).into_iter().collect(),
        None => (0..=YEARS_BACK)
            .filter_map(|back| reading(today.year() - back))
            .filter(|days| days.0 <= today)
            .collect(),
    };
    (!readings.is_empty()).then_some((length, readings))
}

fn relative(words: &[&str], today: Date) -> Option<(usize, Days)> {
    let count = |word: &str| {
        let spelled = COUNTS.iter().position(|name| *name == word).map(|index| index as i32 + 1);
        spelled.or(word.parse().ok().filter(|count| *count < 1000)).or((word == "a").then_some(1))
    };
    let (length, unit, furthest, nearest) = match *words {
        ["today" | "tonight", ..] => (1, "day", 0, 0),
        ["this", "morning" | "afternoon" | "evening", ..] => (2, "day", 0, 0),
        ["yesterday", ..] => (1, "day", 1, 1),
        ["last", "night", ..] => (2, "day", 1, 0),
        ["recently" | "lately", ..] => (1, "day", 14, 0),
        ["few" | "several", unit, "ago", ..] => (3, unit, 5, 2),
        [number, unit, "ago", ..] => (3, unit, count(number)?, count(number)?),
        ["last" | "past", "few", unit, ..] => (3, unit, 4, 0),
        ["last" | "past", number, unit, ..] if count(number).is_some() => (3, unit, count(number)?, 0),
        ["last" | "on", name, ..] if WEEKDAYS.contains(&name) => {
            let weekday = WEEKDAYS.iter().position(|known| *known == name)? as i32;
            let back = (i32::from(today.weekday().to_monday_zero_offset()) - weekday + 6) % 7 + 1;
            (2, "day", back, back)
        }
        ["this", unit, ..] => (2, unit, 0, 0),
        ["past", unit, ..] => (2, unit, 1, 0),
        ["last", unit, ..] => (2, unit, 1, 1),
        _ => return None,
    };
    let (start, step) = match unit.trim_end_matches('s') {
        "day" => (today, 1.day()),
        "week" => (today.checked_sub(today.weekday().to_monday_zero_offset().days()).ok()?, 1.week()),
        "month" => (today.first_of_month(), 1.month()),
        "year" => (today.first_of_year(), 1.year()),
        _ => return None,
    };
    let back = |steps: i32| start.checked_sub(step.checked_mul(steps.into()).ok()?).ok();
    Some((length, (back(furthest)?, back(nearest - 1)?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_times_that_people_name() {
        let wednesday: ZonedDateTime = "2027-01-13T10:00[UTC]".parse().unwrap();
        let cases = [
            ("what broke yesterday", "01-12 to 2027-01-12"),
            ("last week", "01-04 to 2027-01-10"),
            ("this month", "01-01 to 2027-01-31"),
            ("two weeks ago", "12-28 to 2027-01-03"),
            ("in the last 3 days", "01-10 to 2027-01-13"),
            ("on monday", "01-11 to 2027-01-11"),
            ("last wednesday", "01-06 to 2027-01-06"),
            ("in may", "05-01 to 2026-05-31"),
            ("in may 2023", "05-01 to 2023-05-31"),
            ("on the 8th of may 2023", "05-08 to 2023-05-08"),
            ("dec 24", "12-24 to 2026-12-24"),
            ("since 2026 03 09", "03-09 to 2026-03-09"),
            ("in 2025", "01-01 to 2025-12-31"),
            ("it may fail", ""),
            ("a buffer of 4096 or 2048 bytes", ""),
            ("the last commit", ""),
            ("30 february 2026", "02-01 to 2026-02-28"),
            ("999 years ago in", "01-01 to 1028-12-31"),
        ];
        for (query, expected) in cases {
            let periods = Periods::named(&query.split(' ').collect::<Vec<_>>(), &wednesday);
            let day = |second, form| jiff::Timestamp::from_second(second).unwrap().strftime(form).to_string();
            let first = periods.spans.first().map(|(span, _)| day(span.0, "%m-%d to ") + &day(span.1, "%F"));
            assert_eq!(first.unwrap_or_default(), expected, "{query}");
        }
    }
}

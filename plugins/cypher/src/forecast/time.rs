//! Dates, times in UTC, and durations, to the second.

use jiff::{Span, Timestamp, Unit, civil};
use mutrig_sdk::Datum::{self, Date, DateTime, Duration, Int, Map, Text};
use mutrig_sdk::{Fields, Zone};

use super::operators::number;
use crate::text::{EPOCH, civil_time};
use crate::view::Binary;

pub const DAY: i64 = 86_400;

/// The start of today, so that a seed gives the same data all day.
pub fn now() -> i64 {
    Timestamp::now().as_second() / DAY * DAY
}

pub fn utc(seconds: i64) -> Datum {
    DateTime { seconds, nanos: 0, zone: Some(Zone::Offset(0)) }
}

pub fn duration(months: i64, days: i64, seconds: i64) -> Datum {
    Duration { months, days, seconds, nanos: 0 }
}

pub fn roughly(months: i64, days: i64, seconds: i64) -> i64 {
    months.saturating_mul(30).saturating_add(days).saturating_mul(DAY).saturating_add(seconds)
}

pub fn seconds(value: &Datum) -> Option<i64> {
    match value {
        Date(days) => days.checked_mul(DAY),
        DateTime { seconds, .. } => Some(*seconds),
        _ => None,
    }
}

/// A value of the same type at another time.
pub fn moved(value: &Datum, seconds: i64) -> Datum {
    match value {
        DateTime { zone, .. } => DateTime { seconds, nanos: 0, zone: zone.clone() },
        _ => Date(seconds.div_euclid(DAY)),
    }
}

fn since_epoch(time: civil::DateTime) -> i64 {
    time.duration_since(EPOCH).as_secs()
}

pub fn function(name: &str, arguments: &[Datum]) -> Option<Datum> {
    let model = match name {
        "timestamp" => return Some(Int(now() * 1000)),
        "date" => Date(0),
        "datetime" => utc(0),
        "localdatetime" => DateTime { seconds: 0, nanos: 0, zone: None },
        _ => return of_duration(name, arguments),
    };
    let at = match arguments {
        [] => now(),
        [Text(text)] => text
            .parse()
            .map(Timestamp::as_second)
            .or_else(|_| text.parse().map(since_epoch))
            .ok()?,
        [Map(parts)] => {
            let part = |key, default| whole(parts, key).unwrap_or(default);
            let date = civil::Date::new(
                whole(parts, "year")? as i16,
                part("month", 1) as i8,
                part("day", 1) as i8,
            );
            since_epoch(date.ok()?.into())
                + (part("hour", 0) * 60 + part("minute", 0)) * 60
                + part("second", 0)
        }
        [other, ..] => seconds(other)?,
    };
    Some(moved(&model, at))
}

fn whole(parts: &Fields, key: &str) -> Option<i64> {
    parts.get(key).and_then(number).map(|count| (count as i32).into())
}

fn of_duration(name: &str, arguments: &[Datum]) -> Option<Datum> {
    let span = match (name, arguments) {
        ("duration", [Text(text)]) => text.parse().ok()?,
        ("duration", [Map(parts)]) => {
            let part = |key| whole(parts, key).unwrap_or(0);
            let seconds = (part("hours") * 60 + part("minutes")) * 60 + part("seconds");
            return Some(duration(
                part("years") * 12 + part("months"),
                part("weeks") * 7 + part("days"),
                seconds,
            ));
        }
        (_, [from, to]) => {
            let (from, to) = (civil_time(seconds(from)?, 0), civil_time(seconds(to)?, 0));
            let calendar: Span = from.until((Unit::Month, to)).ok()?;
            match name {
                "duration.between" => calendar,
                "duration.inmonths" => return Some(duration(calendar.get_months().into(), 0, 0)),
                "duration.indays" => {
                    return Some(duration(0, to.duration_since(from).as_secs() / DAY, 0));
                }
                "duration.inseconds" => {
                    return Some(duration(0, 0, to.duration_since(from).as_secs()));
                }
                _ => return None,
            }
        }
        _ => return None,
    };
    let months = i64::from(span.get_years()) * 12 + i64::from(span.get_months());
    let seconds = (i64::from(span.get_hours()) * 60 + span.get_minutes()) * 60 + span.get_seconds();
    Some(duration(months, (span.get_weeks() * 7 + span.get_days()).into(), seconds))
}

pub fn part(value: &Datum, key: &str) -> Option<i64> {
    if let &Duration { months, days, seconds, .. } = value {
        let parts =
            [("years", months / 12), ("months", months), ("weeks", days / 7), ("days", days)];
        let clock = [("hours", seconds / 3600), ("minutes", seconds / 60), ("seconds", seconds)];
        return parts
            .into_iter()
            .chain(clock)
            .find(|(name, _)| *name == key)
            .map(|(_, count)| count);
    }
    let time = civil_time(seconds(value)?, 0);
    Some(match key {
        "year" => time.year().into(),
        "quarter" => ((time.month() + 2) / 3).into(),
        "month" => time.month().into(),
        "day" => time.day().into(),
        "dayOfWeek" => time.weekday().to_monday_one_offset().into(),
        "hour" => time.hour().into(),
        "minute" => time.minute().into(),
        "epochSeconds" => seconds(value)?,
        "epochMillis" => seconds(value)?.checked_mul(1000)?,
        _ => return None,
    })
}

pub fn arithmetic(left: &Datum, operator: Binary, right: &Datum) -> Option<Datum> {
    let &Duration { months, days, seconds: clock, .. } = right else {
        return (operator == Binary::Add).then(|| arithmetic(right, operator, left)).flatten();
    };
    let sign = match operator {
        Binary::Add => 1,
        Binary::Subtract => -1,
        _ => return None,
    };
    let [months, days, clock] = [months, days, clock].map(|count| count.saturating_mul(sign));
    if let &Duration { months: own_months, days: own_days, seconds, .. } = left {
        return Some(duration(
            own_months.checked_add(months)?,
            own_days.checked_add(days)?,
            seconds.checked_add(clock)?,
        ));
    }
    let time =
        civil_time(seconds(left)?, 0).checked_add(Span::new().try_months(months).ok()?).ok()?;
    Some(moved(left, since_epoch(time).checked_add(roughly(0, days, clock))?))
}

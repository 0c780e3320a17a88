//! The proleptic Gregorian calendar over all of 64 bits, which is more than date libraries cover.

use crate::engine::format::Unit;
use crate::model::append;

pub const JULIAN_EPOCH: i128 = 2_440_588;
pub const NANOS_PER_DAY: i128 = 86_400_000_000_000;
/// The calendar repeats every 400 years.
const DAYS_PER_ERA: i64 = 146_097;
/// From 0000-03-01 to 1970-01-01. Counting from March puts the leap day last.
const EPOCH_FROM_MARCH: i64 = 719_468;

/// Days from 1970-01-01. The month and day are not checked.
#[inline(always)]
pub fn days_from(year: i64, month: i64, day: i64) -> i64 {
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (153 * month + 2) / 5 + day - 1 - EPOCH_FROM_MARCH
}

#[inline(always)]
pub fn year_month_day(days: i64) -> (i64, i64, i64) {
    // The mean year lands on the right year or the one before.
    let guess = ((days + EPOCH_FROM_MARCH) * 400).div_euclid(DAYS_PER_ERA);
    let year = guess + i64::from(days_from(guess + 1, 3, 1) <= days);
    in_year_from_march(year, days - days_from(year, 3, 1))
}

#[inline(always)]
fn in_year_from_march(year: i64, day_of_year: i64) -> (i64, i64, i64) {
    let month = (5 * day_of_year + 2) / 153;
    let day = day_of_year - (153 * month + 2) / 5 + 1;
    if month < 10 { (year, month + 3, day) } else { (year + 1, month - 9, day) }
}

#[inline(always)]
fn write_padded(text: &mut Vec<u8>, number: u64, width: usize) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(number);
    (digits.len()..width).for_each(|_| text.push(b'0'));
    append(text, digits.as_bytes());
}

/// Two numbers below 100, each after `mark`.
#[inline(always)]
fn write_parts(text: &mut Vec<u8>, mark: u8, parts: [u8; 2]) {
    let [first, second] = parts;
    append(text, &[mark, b'0' + first / 10, b'0' + first % 10, mark, b'0' + second / 10, b'0' + second % 10]);
}

fn written(write: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut text = Vec::new();
    write(&mut text);
    String::from_utf8(text).unwrap_or_default()
}

pub fn date(days: i64) -> String {
    written(|text| write_date(text, year_month_day(days)))
}

/// The days in four years of the Julian calendar.
const JULIAN_CYCLE: i64 = 1461;
/// From its 0000-03-01 to 1970-01-01.
const JULIAN_FROM_MARCH: i64 = EPOCH_FROM_MARCH + 2;

/// As [`days_from`], in the calendar that was Julian until 1582-10-04.
pub fn hybrid_days_from(year: i64, month: i64, day: i64) -> i64 {
    if (year, month, day) > (1582, 10, 4) {
        return days_from(year, month, day);
    }
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    year * 365 + year.div_euclid(4) + (153 * month + 2) / 5 + day - 1 - JULIAN_FROM_MARCH
}

/// `None` from the start of the Gregorian calendar on.
pub fn julian_date(days: i64) -> Option<String> {
    let quarters = 4 * (days + JULIAN_FROM_MARCH) + 3;
    let from_march = || in_year_from_march(quarters.div_euclid(JULIAN_CYCLE), quarters.rem_euclid(JULIAN_CYCLE) / 4);
    (days < days_from(1582, 10, 15)).then(|| written(|text| write_date(text, from_march())))
}

pub fn write_date(text: &mut Vec<u8>, (year, month, day): (i64, i64, i64)) {
    match year {
        ..0 => text.push(b'-'),
        10_000.. => text.push(b'+'),
        _ => {}
    }
    write_padded(text, year.unsigned_abs(), 4);
    write_parts(text, b'-', [month as u8, day as u8]);
}

#[inline(always)]
fn write_clock(text: &mut Vec<u8>, ticks: u64, digits: u32) {
    let per_second = 10u64.pow(digits);
    let seconds = ticks / per_second;
    write_padded(text, seconds / 3600, 2);
    write_parts(text, b':', [(seconds / 60 % 60) as u8, (seconds % 60) as u8]);
    if digits > 0 {
        text.push(b'.');
        write_padded(text, ticks % per_second, digits as usize);
    }
}

/// A sign, all the hours, and this many decimals.
pub fn duration(ticks: i128, digits: u32) -> String {
    written(|text| {
        text.extend((ticks < 0).then_some(b'-'));
        write_clock(text, ticks.unsigned_abs() as u64, digits);
    })
}

/// A stored time outside the day keeps its value, with a sign or more than 23 hours.
pub fn time(ticks: i128, unit: Unit) -> String {
    duration(ticks, unit.digits())
}

/// Local time, and the seconds that it is ahead of UTC.
pub fn with_offset(ticks: i128, unit: Unit, offset: i32) -> String {
    let local = timestamp(ticks + i128::from(offset) * i128::from(unit.per_second()), unit, false);
    let ahead = duration(offset.abs().into(), 0);
    let sign = if offset < 0 { "-" } else { "+" };
    local + sign + ahead.strip_suffix(":00").unwrap_or(&ahead)
}

pub fn timestamp(ticks: i128, unit: Unit, utc: bool) -> String {
    written(|text| write_timestamp(text, ticks, unit, utc))
}

pub fn write_timestamp(text: &mut Vec<u8>, ticks: i128, unit: Unit, utc: bool) {
    let per_day = unit.per_second() * 86_400;
    // Only INT96 needs the slow division of 128 bits.
    let days = i64::try_from(ticks)
        .map_or_else(|_| ticks.div_euclid(per_day.into()) as i64, |ticks| ticks.div_euclid(per_day));
    write_date(text, year_month_day(days));
    text.push(b'T');
    write_clock(text, (ticks as i64).wrapping_sub(days.wrapping_mul(per_day)) as u64, unit.digits());
    if utc {
        text.push(b'Z');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_day_follows_the_last_through_five_eras() {
        let mut expected = (-400, 1, 1);
        for days in days_from(-400, 1, 1)..days_from(1600, 1, 1) {
            assert_eq!(year_month_day(days), expected);
            let (year, month, day) = expected;
            let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
            let last = [31, 28 + i64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month as usize - 1];
            expected = match (day == last, month == 12) {
                (false, _) => (year, month, day + 1),
                (true, false) => (year, month + 1, 1),
                (true, true) => (year + 1, 1, 1),
            };
        }
    }

    #[test]
    fn the_ends_of_the_range_are_spelled() {
        assert_eq!(timestamp(-1, Unit::Micros, true), "1969-12-31T23:59:59.999999Z");
        assert_eq!(timestamp(i64::MAX.into(), Unit::Millis, false), "+292278994-08-17T07:12:55.807");
        assert_eq!(date(i32::MIN.into()), "-5877641-06-23");
        assert_eq!(time(-1, Unit::Millis), "-00:00:00.001");
    }
}

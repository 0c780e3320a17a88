//! Offsets from UTC. The rules come from the platform, which keeps them up to date.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

const DAY: i64 = 86_400;
/// The years -9000 to 9000, which every platform covers. Beyond them, an instant stays in UTC.
const COVERED: std::ops::Range<i64> = -346_000_000_000..221_000_000_000;
const REMEMBERED_DAYS: usize = 100_000;

/// Gives the seconds that a zone is ahead of UTC at some second from 1970, if it knows the zone.
pub type ZoneRules = fn(&str, i64) -> Option<i32>;

thread_local! {
    static RULES: Cell<ZoneRules> = const { Cell::new(built_in) };
    /// For each zone, the offset at the start of some days.
    static KNOWN: RefCell<HashMap<String, HashMap<i64, Option<i32>>>> = RefCell::default();
}

#[cfg(not(target_arch = "wasm32"))]
fn built_in(zone: &str, second: i64) -> Option<i32> {
    Some(jiff::tz::TimeZone::get(zone).ok()?.to_offset(jiff::Timestamp::from_second(second).ok()?).seconds())
}

#[cfg(target_arch = "wasm32")]
fn built_in(_: &str, _: i64) -> Option<i32> {
    None
}

/// Sets where the rules of time zones come from. WebAssembly has none built in, since they are large.
pub fn use_zone_rules(rules: ZoneRules) {
    RULES.set(rules);
}

/// Reads `+05:30`, `-0800`, `+01` or `+00:53:28`.
pub fn fixed_offset(text: &str) -> Option<i32> {
    let (sign, digits) =
        text.strip_prefix('+').map(|rest| (1, rest)).or(text.strip_prefix('-').map(|rest| (-1, rest)))?;
    if digits.split(':').skip(1).any(|part| part.len() != 2) {
        return None;
    }
    let digits = digits.replace(':', "");
    let digits = if digits.len() % 2 == 1 { format!("0{digits}") } else { digits };
    let number: u32 = format!("{digits:0<6}").parse().ok().filter(|_| (2..=6).contains(&digits.len()))?;
    let [hours, minutes, seconds] = [number / 10_000, number / 100 % 100, number % 100];
    (hours < 24 && minutes < 60 && seconds < 60).then_some(sign * (hours * 3600 + minutes * 60 + seconds) as i32)
}

/// Whether it is a zone that is known, and not just another name for UTC.
pub fn is_other_than_utc(zone: &str) -> bool {
    !matches!(zone, "UTC" | "utc" | "Etc/UTC" | "Z" | "GMT" | "+00:00") && offset_at(zone, 0).is_some()
}

pub fn offset_at(zone: &str, second: i64) -> Option<i32> {
    if zone.starts_with(['+', '-']) || !COVERED.contains(&second) {
        return fixed_offset(zone);
    }
    // Asking the platform is slow, and on most days the offset stays as it is.
    let [start, end] = KNOWN.with_borrow_mut(|zones| {
        if zones.get(zone).is_none_or(|days| days.len() > REMEMBERED_DAYS) {
            zones.insert(zone.to_owned(), HashMap::new());
        }
        let days = zones.get_mut(zone)?;
        let day = second.div_euclid(DAY);
        Some([day, day + 1].map(|day| *days.entry(day).or_insert_with(|| RULES.get()(zone, day * DAY))))
    })?;
    if start == end { start } else { RULES.get()(zone, second) }
}

/// The offset under which a zone's clocks show this second. Fails, with a clause, if they skip or repeat it.
pub fn offset_of_local(zone: &str, local: i64) -> Result<i32, &'static str> {
    let around = [local - DAY, local + DAY].map(|second| offset_at(zone, second).unwrap_or(0));
    match around.map(|offset| offset_at(zone, local - i64::from(offset)).unwrap_or(0) == offset) {
        [true, true] if around[0] != around[1] => {
            Err("occurs twice in the column's time zone; add its offset, such as +01:00")
        }
        [true, _] => Ok(around[0]),
        [false, true] => Ok(around[1]),
        [false, false] => Err("does not occur in the column's time zone, whose clocks skip it"),
    }
}

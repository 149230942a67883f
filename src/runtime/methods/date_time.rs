//! The methods of a DateTimeBox. Its content is an Integer: the seconds since the Unix epoch.

use jiff::{
    SignedDuration,
    civil::{self, DateTime},
    fmt::strtime::{BrokenDownTime, Config, PosixCustom},
    tz::{Offset, TimeZone},
};

use super::{Call, system::since_epoch};
use crate::{
    ir::library::{
        SystemBox,
        methods::DateTimeMethod::{self, *},
    },
    runtime::{Host, Outcome, Runtime, Value, errors::shortened, object::HostKind},
};

const EPOCH: DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);
/// The years 0 to 9999, which are all that RFC 3339 can spell.
const SECONDS: std::ops::RangeInclusive<i128> = -62_167_219_200..=253_402_300_799;

pub fn new(runtime: &mut Runtime, time: Option<Value>) -> Outcome<Value> {
    let Some(time) = time else { return at(runtime, since_epoch().as_secs().into()) };
    let seconds = match (time.as_str(), time.as_number()) {
        (Some(text), _) => parse(text.text()).map_err(|cause| {
            runtime.throw(format!("{:?} is not an RFC 3339 time: {cause}", shortened(text.text())))
        })?,
        (_, Some(seconds)) if seconds.is_nan() => return Err(runtime.throw("NaN is not a time")),
        // Every Integer in range is exact as a Float.
        (_, Some(seconds)) => seconds.floor() as i64,
        _ => return Err(runtime.wrong_type("`new DateTimeBox`", "a number or a String", time)),
    };
    at(runtime, seconds.into())
}

fn at(runtime: &mut Runtime, seconds: i128) -> Outcome<Value> {
    if !SECONDS.contains(&seconds) {
        return Err(runtime.throw(format!("the Unix time {seconds} is outside the years 0 to 9999")));
    }
    Ok(runtime.new_host(HostKind::System(SystemBox::DateTime), Value::int(seconds as i64)).value())
}

/// Whether `text` is `shape` with a digit for each `0`.
fn has_shape(text: &str, shape: &str) -> bool {
    text.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte }).eq(shape.bytes())
}

/// The shape is checked here, since `jiff` also reads many forms that RFC 3339 lacks. A fraction of a second is dropped.
fn parse(text: &str) -> Result<i64, String> {
    let misshapen = || "write it as in 2024-02-29T12:00:00Z or 2024-02-29T21:00:00+09:00".to_owned();
    let text = text.to_ascii_uppercase().replacen(' ', "T", 1);
    let (local, rest) = text
        .split_at_checked(19)
        .filter(|it| has_shape(it.0, "0000-00-00T00:00:00"))
        .ok_or_else(misshapen)?;
    let zone = match rest.strip_prefix('.') {
        Some(fraction) if fraction.starts_with(|it: char| it.is_ascii_digit()) => {
            fraction.trim_start_matches(|it: char| it.is_ascii_digit())
        }
        _ => rest,
    };
    let offset = match zone.split_at_checked(1) {
        Some(("Z", "")) => 0,
        Some((sign @ ("+" | "-"), time)) if has_shape(time, "00:00") => {
            let time: civil::Time = time.parse().map_err(|_| "its offset is out of range")?;
            let seconds = time.duration_since(civil::Time::midnight()).as_secs();
            if sign == "-" { -seconds } else { seconds }
        }
        _ => return Err(misshapen()),
    };
    let local: DateTime = local.parse().map_err(|error: jiff::Error| error.to_string())?;
    Ok(local.duration_since(EPOCH).as_secs() - offset)
}

fn seconds(object: Host) -> i64 {
    object.content().bits() as i64
}

fn in_utc(object: Host) -> DateTime {
    EPOCH.checked_add(SignedDuration::from_secs(seconds(object))).expect("`at` checked the range")
}

/// The text form, if the value is a DateTimeBox.
pub fn text(value: Value) -> Option<String> {
    let object = value.as_host().filter(|host| host.kind() == HostKind::System(SystemBox::DateTime))?;
    Some(format!("{}Z", in_utc(object)))
}

fn format(time: DateTime, codes: &str) -> Result<String, jiff::Error> {
    // `jiff` has no zoned time for the last hours of 9999. Only `%Z` and `%s` need one.
    let parts = time.to_zoned_datetime(TimeZone::UTC).map(|zoned| BrokenDownTime::from(&zoned));
    let mut parts = parts.unwrap_or_else(|_| time.into());
    parts.set_offset(Some(Offset::UTC));
    parts.to_string_with_config(&Config::new().custom(PosixCustom::new()), codes)
}

pub(super) fn call(
    runtime: &mut Runtime,
    object: Host,
    method: DateTimeMethod,
    call: &Call,
) -> Outcome<Value> {
    let time = in_utc(object);
    let later = |runtime: &mut Runtime, unit: i128| {
        at(runtime, i128::from(seconds(object)) + i128::from(call.int(runtime, 0)?) * unit)
    };
    Ok(match method {
        Year => Value::int(time.year().into()),
        Month => Value::int(time.month().into()),
        Day => Value::int(time.day().into()),
        Hour => Value::int(time.hour().into()),
        Minute => Value::int(time.minute().into()),
        Second => Value::int(time.second().into()),
        Timestamp => object.content(),
        AddDays => later(runtime, 24 * 3600)?,
        AddHours => later(runtime, 3600)?,
        Format => {
            let codes = call.string(runtime, 0)?;
            let text = format(time, codes.text())
                .map_err(|error| format!("cannot format a time by {:?}: {error}", shortened(codes.text())));
            runtime.string_or_throw(text.map(Some))?
        }
    })
}

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MIB: u64 = 1 << 20;

/// A hook's `limits`. What is not set has a default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    /// About one unit for each WebAssembly instruction.
    pub fuel: Option<u64>,
    /// Wall time, awake or not.
    pub time: Option<Time>,
    /// All of its memories and tables together.
    pub memory: Option<Size>,
    /// Each of: stdout, stderr, its effects together, and a capability's reply.
    pub output: Option<Size>,
    /// What it may keep as state, and what it may add under its write grant in one call.
    pub disk: Option<Size>,
    /// How often in one prompt it may keep the agent from stopping.
    pub stops: Option<u32>,
}

/// The limits of one call.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub fuel: u64,
    pub time: Duration,
    pub memory: u64,
    pub output: usize,
    pub disk: u64,
    pub stops: u32,
}

impl Limits {
    /// Defaults grow with the event, so that a large one is judged and not refused.
    pub fn budget(&self, event_bytes: usize) -> Budget {
        let event_bytes = event_bytes as u64;
        let bytes = |size: Option<Size>, default| size.map_or(default, |size| size.0);
        Budget {
            fuel: self.fuel.unwrap_or(1_000_000_000 + 2_000 * event_bytes),
            time: self.time.map_or(Duration::from_secs(10), |time| time.0),
            memory: bytes(self.memory, 256 * MIB + 16 * event_bytes),
            output: usize::try_from(bytes(self.output, 4 * MIB + 3 * event_bytes)).unwrap_or(usize::MAX),
            disk: bytes(self.disk, 64 * MIB),
            stops: self.stops.unwrap_or(3),
        }
    }
}

impl Budget {
    pub(super) fn within(self, highest: &Limits) -> Self {
        let bytes = |size: Option<Size>| size.map_or(u64::MAX, |size| size.0);
        Self {
            fuel: self.fuel.min(highest.fuel.unwrap_or(u64::MAX)),
            time: self.time.min(highest.time.map_or(Duration::MAX, |time| time.0)),
            memory: self.memory.min(bytes(highest.memory)),
            output: self.output.min(usize::try_from(bytes(highest.output)).unwrap_or(usize::MAX)),
            disk: self.disk.min(bytes(highest.disk)),
            stops: self.stops.min(highest.stops.unwrap_or(u32::MAX)),
        }
    }
}

/// A length of time, such as `500ms` or `2s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "toml::Value", into = "String")]
pub struct Time(pub Duration);

/// A number of bytes, such as `64MiB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "toml::Value", into = "String")]
pub struct Size(pub u64);

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let time = humantime::parse_duration(text).ok().filter(|time| !time.is_zero());
        time.map(Self)
            .ok_or_else(|| format!("`{text}` is not a time; write a number and a unit, as in \"500ms\" or \"2s\""))
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // A bare number might mean bytes or megabytes.
        let size = text.trim().parse::<bytesize::ByteSize>().ok().filter(|_| text.contains(char::is_alphabetic));
        size.map(|size| Self(size.0))
            .ok_or_else(|| format!("`{text}` is not a size; write a number and a unit, as in \"64MiB\""))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        humantime::format_duration(self.0).fmt(formatter)
    }
}

/// Rounded, for people. Serializing is exact.
impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        bytesize::ByteSize(self.0).fmt(formatter)
    }
}

impl From<Time> for String {
    fn from(time: Time) -> Self {
        time.to_string()
    }
}

impl From<Size> for String {
    fn from(Size(bytes): Size) -> Self {
        let units = [(1 << 30, "GiB"), (MIB, "MiB"), (1_000_000, "MB"), (1 << 10, "KiB")];
        let (unit, name) = units.into_iter().find(|(unit, _)| bytes % unit == 0).unwrap_or((1, "B"));
        format!("{}{name}", bytes / unit)
    }
}

/// Any TOML value is taken, so that a bare number gets the same advice as a bad string.
fn parse_value<T: FromStr>(value: toml::Value) -> Result<T, T::Err> {
    value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
}

impl TryFrom<toml::Value> for Time {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        parse_value(value)
    }
}

impl TryFrom<toml::Value> for Size {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        parse_value(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_read_as_people_write_them() {
        for time in ["2s", "2 s", "2000ms", "2 seconds"] {
            assert_eq!(time.parse(), Ok(Time(Duration::from_secs(2))), "{time}");
        }
        assert_eq!("64 MiB".parse(), Ok(Size(64 * MIB)));
        assert_eq!("64mb".parse(), Ok(Size(64_000_000)));
        assert!("2".parse::<Time>().is_err() && "64".parse::<Size>().is_err());
    }
}

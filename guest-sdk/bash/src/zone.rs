//! The user's time zone. bashkit wants its name, and the host tells only how it behaves.

use std::sync::LazyLock;

use chrono::{DateTime, Offset, TimeDelta, TimeZone, Utc};
use chrono_tz::{OffsetName, TZ_VARIANTS, Tz};

use crate::hookcell::plugin::{context, program};

/// A zone that agrees with the user's in each month of the year before and the year after now. `None` is UTC.
pub static LOCAL: LazyLock<Option<&str>> = LazyLock::new(find);

fn find() -> Option<&'static str> {
    let now = Utc::now();
    let moments = (0..=12).flat_map(|months| [months, -months]).map(|months| now + TimeDelta::days(30 * months));
    let samples: Vec<_> = moments.map(|moment| (moment, context::local_zone(moment.timestamp()))).collect();
    if samples.iter().all(|(_, (offset, name))| *offset == 0 && name == "UTC") {
        return None;
    }
    let offset = |zone: &Tz, moment: &DateTime<Utc>| zone.offset_from_utc_datetime(&moment.naive_utc());
    let has_offsets = |zone: &&Tz| {
        samples.iter().all(|(moment, (seconds, _))| offset(zone, moment).fix().local_minus_utc() == *seconds)
    };
    let has_name = |zone: &&Tz| offset(zone, &now).abbreviation() == Some(&samples[0].1.1);
    let mut alike = TZ_VARIANTS.iter().filter(has_offsets);
    let zone = alike.clone().find(has_name).or_else(|| alike.next());
    if zone.is_none() {
        program::unsupported("this machine's time zone");
    }
    zone.map(|zone| zone.name())
}

"""Local time. The C library here knows only UTC, so the zone comes from the host."""

import re
import sys
import time
from typing import Any

from wit_world.imports import context

from . import host

HALF_YEAR = 182 * 24 * 60 * 60
_strftime, _utc_mktime = time.strftime, time.mktime
_ZONE_FIELDS = re.compile("%[%zZs]")


def install() -> None:
    # The pure Python `datetime` asks `time` for the zone, where the native one asks the C library.
    for name in ("_datetime", "_zoneinfo"):
        sys.modules[name] = None  # type: ignore[assignment]
    sys.modules.pop("datetime", None)
    host.replace(time, localtime=localtime, mktime=mktime, strftime=strftime, ctime=ctime, tzset=lambda: None)
    for name in ("timezone", "altzone", "daylight", "tzname"):
        vars(time).pop(name, None)
    vars(time)["__getattr__"] = zone_attribute


def start() -> None:
    if logging := sys.modules.get("logging"):
        vars(logging)["_startTime"] = time.time_ns()


def zone(seconds: float) -> tuple[int, str]:
    return (0, "UTC") if host.is_building else context.local_zone(int(seconds // 1))


def seasons(seconds: float) -> list[tuple[int, str]]:
    """The zone's standard time, then its summer time."""
    samples = [zone(seconds + shift) for shift in (0, HALF_YEAR // 2, HALF_YEAR)]
    return [min(samples), max(samples)]


def zone_attribute(name: str) -> Any:
    if name not in ("timezone", "altzone", "daylight", "tzname"):
        raise AttributeError(f"module 'time' has no attribute {name!r}")
    (winter, winter_name), (summer, summer_name) = seasons(time.time())
    facts = {"timezone": -winter, "altzone": -summer, "daylight": int(winter != summer)}
    return facts.get(name, (winter_name, summer_name))


def localtime(seconds: float | None = None, /) -> time.struct_time:
    seconds = time.time() if seconds is None else seconds
    offset, name = zone(seconds)
    (standard_offset, _), _ = seasons(seconds)
    is_summer = int(offset > standard_offset)
    return time.struct_time((*time.gmtime(seconds + offset)[:8], is_summer, name, offset))


def mktime(moment: Any, /) -> float:
    standard: Any = (*moment[:8], 0)
    as_utc = _utc_mktime(standard)
    # The offset depends on the moment that is sought, so a first guess finds the right one.
    guessed_offset, _ = zone(as_utc)
    offset, _ = zone(as_utc - guessed_offset)
    return as_utc - offset


def ctime(seconds: float | None = None, /) -> str:
    return time.asctime(localtime(seconds))


def strftime(layout: str, moment: Any = None, /) -> str:
    moment = localtime() if moment is None else moment

    def fill(field: re.Match[str]) -> str:
        if field[0] == "%%":
            return "%%"
        if field[0] == "%s":
            return str(int(mktime(moment)))
        known = moment if getattr(moment, "tm_zone", None) else localtime(mktime(moment))
        hours, minutes = divmod(abs(known.tm_gmtoff) // 60, 60)
        return known.tm_zone if field[0] == "%Z" else f"{'-' if known.tm_gmtoff < 0 else '+'}{hours:02}{minutes:02}"

    return _strftime(_ZONE_FIELDS.sub(fill, layout), moment)

"""Times as people's files give them: in seconds, as a Unix time in a smaller unit, or as a date."""

import re
from datetime import datetime, timedelta, timezone
from decimal import Decimal

from gpxpy.gpx import GPXException
from gpxpy.gpxfield import parse_time

from fptv_ros.common.errors import FptvError
from fptv_ros.common.events import SECOND
from fptv_ros.offline.drives.lines import checked_stamp

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
MAX_SECONDS = 10**11  # A larger number can only be a Unix time in a smaller unit.
_NUMBER = re.compile(r"\+?\d{1,30}([.,]\d{0,30})?([eE][+-]?\d{1,2})?", re.ASCII)


def parse_stamp(text: str, where: str) -> int:
    """Return a time in nanoseconds."""
    if _NUMBER.fullmatch(text):
        seconds = Decimal(text.replace(",", "."))
        while seconds >= MAX_SECONDS:
            seconds /= 1000
        return checked_stamp(round(seconds * SECOND), where)
    try:
        if moment := parse_time(text):
            return checked_stamp(stamp_at(moment), where)
    except (GPXException, ValueError):
        pass
    raise FptvError(
        f"{where}: {text[:40]!r} is not a time; give seconds, or such as 2024-05-31T14:03:27.5Z"
    )


def stamp_at(moment: datetime) -> int:
    """Return a date as a stamp. One with no time zone is taken as UTC."""
    aware = moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)
    return (aware - EPOCH) // timedelta(microseconds=1) * 1000

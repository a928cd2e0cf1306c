"""The book's night, which runs from sunset to sunrise."""

from datetime import UTC, datetime, timedelta
from math import asin, atan2, cos, degrees, radians, sin

_EPOCH = datetime(2000, 1, 1, 12, tzinfo=UTC)
#: The sun's center is this far down when the air's refraction just shows its upper edge.
_HORIZON_DEGREES = -0.833


def is_night(at: datetime, latitude: float, longitude: float) -> bool:
    """By the usual short series for the sun's place, which is good to about a minute."""
    days = (at - _EPOCH) / timedelta(days=1)
    anomaly, tilt = radians(357.529 + 0.98560028 * days), radians(23.439)
    along = radians(280.459 + 0.98564736 * days + 1.915 * sin(anomaly) + 0.02 * sin(2 * anomaly))
    declination = asin(sin(tilt) * sin(along))
    ascension = atan2(cos(tilt) * sin(along), cos(along))
    hour, north = (
        radians(280.46062 + 360.98564737 * days + longitude) - ascension,
        radians(latitude),
    )
    height = asin(sin(north) * sin(declination) + cos(north) * cos(declination) * cos(hour))
    return degrees(height) < _HORIZON_DEGREES

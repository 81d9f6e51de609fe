"""A module beside a workspace, which its scripts can import."""

from math import asin, cos, radians, sin, sqrt

EARTH_RADIUS_KM = 6371.0


def kilometres(start: tuple[float, float], end: tuple[float, float]) -> float:
    """The great-circle distance between two points of longitude and latitude."""
    lon1, lat1, lon2, lat2 = map(radians, (*start, *end))
    haversine = sin((lat2 - lat1) / 2) ** 2 + cos(lat1) * cos(lat2) * sin((lon2 - lon1) / 2) ** 2
    return 2 * EARTH_RADIUS_KM * asin(sqrt(haversine))

"""Spark looks for data sources in modules whose names begin so, which spares users from registering ours."""

from contextlib import suppress

__all__ = ["DefaultSource"]

# Without pyarrow ours cannot work, and an error here would end Spark's search for the others.
with suppress(ImportError):
    from geoferry.spark import GeoferryDataSource as DefaultSource

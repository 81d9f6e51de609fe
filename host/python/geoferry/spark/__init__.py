"""geoferry on Spark 4: a data source, and a way to run one workspace over much data.

roads = spark.read.format("geoferry").option("layer", "roads").load("/data/map.gpkg")
roads.where("lanes > 2").write.format("geoferry").mode("overwrite").save("/data/wide.parquet")
geoferry.spark.run(spark, "/jobs/clean.toml", parameters={"SOURCE": "/data/tiles"})
"""

from ._source import GeoferryDataSource, register
from ._workspace import run

__all__ = ["GeoferryDataSource", "register", "run"]

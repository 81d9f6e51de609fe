"""FME's Pluginbuilder API: the base classes of readers and writers, and the mapping file that they are given."""

from typing import TYPE_CHECKING

from fmeobjects._lacking import lacking_in_module

from ._mapping_file import (
    FMEMappingFile,
    kFetchFeatureTypes_DEFsOnly,
    kFetchFeatureTypes_IDsAndDEFs,
    kFetchFeatureTypes_IDsOnly,
)
from ._plugins import FMEReader, FMEWriter

__all__ = [
    "FMEMappingFile",
    "FMEReader",
    "FMEWriter",
    "kFetchFeatureTypes_DEFsOnly",
    "kFetchFeatureTypes_IDsAndDEFs",
    "kFetchFeatureTypes_IDsOnly",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        raise lacking_in_module(__name__, name)

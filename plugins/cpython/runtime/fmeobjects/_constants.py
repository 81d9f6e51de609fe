"""FME's constants."""

# Plugins compare these to learn which API they have. Ours is that of FME 2024.2.
FME_BUILD_NUM = 24783
FME_ASSEMBLY_VERSION = f"2024.2.0.{FME_BUILD_NUM}"
FME_BUILD_STRING = f"Build {FME_BUILD_NUM}"
FME_PRODUCT_NAME = "geoferry"

FME_INFORM = 0
FME_WARN = 1
FME_ERROR = 2
FME_FATAL = 3
FME_STATISTIC = 4
FME_STATUSREPORT = 5

FME_ATTR_UNDEFINED = 0
FME_ATTR_BOOLEAN = 1
FME_ATTR_INT8 = 2
FME_ATTR_UINT8 = 3
FME_ATTR_INT16 = 4
FME_ATTR_UINT16 = 5
FME_ATTR_INT32 = 6
FME_ATTR_UINT32 = 7
FME_ATTR_REAL32 = 8
FME_ATTR_REAL64 = 9
FME_ATTR_REAL80 = 10
FME_ATTR_STRING = 11
FME_ATTR_ENCODED_STRING = 12
FME_ATTR_INT64 = 13
FME_ATTR_UINT64 = 14

FME_GEOM_UNDEFINED = 0
FME_GEOM_POINT = 1
FME_GEOM_LINE = 2
FME_GEOM_POLYGON = 4
FME_GEOM_DONUT = 8
FME_GEOM_PIP = 256
FME_GEOM_AGGREGATE = 512

FME_TWO_D = 2
FME_THREE_D = 3

# By the right-hand rule the area lies to the right of its boundary, so that an outer ring runs clockwise.
FME_RIGHT_HAND_RULE = 0
FME_LEFT_HAND_RULE = 1

# These three numbers are ours, as no public source gives FME's.
FME_SUPPORT_FEATURE_TABLE_SHIM = 1
ogcvOneDotOne = 0
ogcvOneDotTwo = 1

kFMEBasename = "fme_basename"
kFMEDataset = "fme_dataset"
kFMEFeatureTypeAttr = "fme_feature_type"

kFMERead_AllFeatures = "fme_all_features"
kFMERead_EnvelopeIntersects = "fme_envelope_intersects"
kFMERead_FeatureType = "fme_feature_type"
kFMERead_FMEType = "fme_type"
kFMERead_Geometry = "fme_geometry"
kFMERead_SearchType = "fme_search_type"
kFMERead_Where = "fme_where"
kFME_ReaderPropAll = "*"

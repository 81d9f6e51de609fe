"""geoferry's own implementation of FME's `fmeobjects` API. docs/fmeobjects.md says what it has."""

from typing import TYPE_CHECKING as _TYPE_CHECKING

from . import _bundled, _lacking
from ._absent import *  # noqa: F403
from ._arc import FMEArc as FMEArc
from ._areas import FMEArea as FMEArea
from ._areas import FMEDonut as FMEDonut
from ._areas import FMEEllipse as FMEEllipse
from ._areas import FMEPolygon as FMEPolygon
from ._areas import FMESimpleArea as FMESimpleArea
from ._collections import FMEAggregate as FMEAggregate
from ._collections import FMEMultiArea as FMEMultiArea
from ._collections import FMEMultiCurve as FMEMultiCurve
from ._collections import FMEMultiPoint as FMEMultiPoint
from ._constants import *  # noqa: F403
from ._curves import FMECurve as FMECurve
from ._curves import FMELine as FMELine
from ._curves import FMESegment as FMESegment
from ._errors import FMEException as FMEException
from ._feature import FMEFeature as FMEFeature
from ._geometry import FMEGeometry as FMEGeometry
from ._geometry import FMENull as FMENull
from ._geometry import FMEPoint as FMEPoint
from ._log import FMELogFile as FMELogFile
from ._path import FMEPath as FMEPath
from ._session import FMECoordSysManager as FMECoordSysManager
from ._session import FMESession as FMESession
from ._tools import FMEGeometryTools as FMEGeometryTools

_bundled.stand_in()

if not _TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        raise _lacking.lacking_in_module(__name__, name)

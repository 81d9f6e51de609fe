"""Classes of which there can be no instance.

A script that tells kinds of geometry apart names them all, and works as long as it only meets those that exist here.
"""

from ._lacking import Absent as _Absent


class FMEText(_Absent): ...


class FMEMultiText(_Absent): ...


class FMEOrientedArc(_Absent): ...


class FMEClothoid(_Absent): ...


class FMESurface(_Absent): ...


class FMEFace(_Absent): ...


class FMEMesh(_Absent): ...


class FMECompositeSurface(_Absent): ...


class FMEMultiSurface(_Absent): ...


class FMESolid(_Absent): ...


class FMEBox(_Absent): ...


class FMEBRepSolid(_Absent): ...


class FMEExtrusion(_Absent): ...


class FMEMultiSolid(_Absent): ...


class FMERaster(_Absent): ...


class FMEPointCloud(_Absent): ...


class FMEFactoryPipeline(_Absent): ...


class FMETransformer(_Absent): ...

"""The capsules of the Arrow PyCapsule interface. Each owns its struct, and releases what nobody has moved out of it."""

from ctypes import CFUNCTYPE, POINTER, PYFUNCTYPE, c_char_p, c_int, c_void_p, cast, py_object, pythonapi

from ._errors import Error
from ._library import library

# These prototypes keep the GIL, and leave alone the declarations in `pythonapi`, which every library shares.
_get_pointer = PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", pythonapi))
_Maker = PYFUNCTYPE(py_object, c_void_p, c_void_p)
_new_stream = _Maker(("geoferry_private_stream_capsule", library))
_new_schema = _Maker(("geoferry_private_schema_capsule", library))

_GetSchema = CFUNCTYPE(c_int, c_void_p, c_void_p)


class _StreamPointer(c_void_p):
    """Keeps its capsule alive, as a job may outlast the call that waited for it."""

    def __init__(self, capsule: object) -> None:
        super().__init__(_get_pointer(capsule, b"arrow_array_stream"))
        self.capsule = capsule


def empty_stream() -> object:
    return _new_stream(pythonapi.PyCapsule_New, _get_pointer)


def stream_in(capsule: object) -> c_void_p:
    return _StreamPointer(capsule)


def schema_in(capsule: object) -> int:
    return int(_get_pointer(capsule, b"arrow_schema"))


def schema_of(capsule: object) -> object:
    stream, schema = stream_in(capsule), _new_schema(pythonapi.PyCapsule_New, _get_pointer)
    # `get_schema` is the first member of an ArrowArrayStream.
    get_schema = cast(stream, POINTER(_GetSchema))[0]
    if get_schema(stream, schema_in(schema)) != 0:
        raise Error("the layer's schema cannot be given as Arrow")
    return schema

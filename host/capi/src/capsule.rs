//! PyCapsules for the `geoferry` package, and no part of the C API.
//!
//! Python drops a capsule while an exception is on its way, and while it shuts down, so a destructor cannot be Python.

mod ffi;

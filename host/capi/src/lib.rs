//! libgeoferry. `include/geoferry.h` is its reference.

mod batches;
mod capsule;
mod ffi;
mod geoarrow;
mod incoming;
mod interrupt;
mod job;

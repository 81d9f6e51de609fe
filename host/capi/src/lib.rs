//! libgeoferry. `include/geoferry.h` is its reference.

mod batches;
mod capsule;
mod ffi;
mod incoming;
mod interrupt;
mod job;

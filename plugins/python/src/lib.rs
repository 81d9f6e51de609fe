//! The bridge: a plugin on the C ABI that stands in for each format whose metafile says `FORMAT_TYPE PYTHON`.
//!
//! The host calls it a feature at a time, as FME would call the Python. It hands the features on in batches, to
//! `geoferry_worker.formats` in a child process. The SDK cannot serve here, because its readers and writers state
//! their abilities at compile time.

mod ffi;
mod object;
mod pool;
mod reader;
mod writer;

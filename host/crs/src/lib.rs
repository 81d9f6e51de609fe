//! Coordinate systems and reprojection, by PROJ.
//!
//! PROJ and its database are built in, so nothing but optional grid files is read from disk, and the network is off.
//! Coordinates are always x, y (longitude first), whatever order the coordinate system declares.
//!
//! ```
//! use geoferry_crs::{Crs, Transformation};
//!
//! let transformation = Transformation::new(&Crs::parse("LL84")?, &Crs::parse("epsg:32632")?)?;
//! let mut points = [[9.0, 0.0, f64::NAN]];
//! transformation.transform(&mut points)?;
//! assert_eq!(points[0][0].round(), 500_000.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod crs;
mod definition;
mod equivalence;
mod error;
mod ffi;
mod fme_names;
mod ground;
mod identify;
mod report;
mod sample;
mod transformation;
mod transverse_mercator;

pub use crs::{Crs, Form};
pub use error::{CrsError, PointError};
pub use ground::{Ground, LocalPlane};
pub use report::{MissingGrid, Operation, Report};
pub use transformation::Transformation;

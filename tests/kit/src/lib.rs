//! Runs the built product, `dist/geoferry`, in a temporary folder, with GDAL as a second opinion.
//!
//! Every function panics with an explanation instead of returning an error, because its caller is a test.
//!
//! ```
//! let scratch = geoferry_testkit::Scratch::new();
//! scratch.write("towns.csv", "name,WKT\nBern,POINT (7.45 46.95)\n");
//! assert_eq!(scratch.gdal_read("towns.csv")[0].wkts(), ["POINT (7.45 46.95)"]);
//! ```

mod fmw;
mod gdal;
mod locations;
mod run;
mod scratch;
mod server;
mod trial;

pub use fmw::{Fmw, FmwTrial};
pub use gdal::{GdalLayer, GdalRow};
pub use locations::{dist, project_root};
pub use run::Run;
pub use scratch::Scratch;
pub use serde_json::{self, Value, json};
pub use trial::Trial;

//! Metres on the ground around a place, whatever the coordinate system.

use geographiclib_rs::{DirectGeodesic, Geodesic, InverseGeodesic};

use crate::ffi::with_context;
use crate::{Crs, CrsError, Form, PointError, Transformation};

/// Takes points of one system into the azimuthal equidistant projection about any centre, and back. No datum is
/// shifted.
pub struct Ground {
    ellipsoid: Geodesic,
    degrees_in_a_unit: f64,
    /// To longitude and latitude and back, for a projected system.
    ways: Option<[Transformation; 2]>,
}

/// The plane about one centre, with x to the east and y to the north.
pub struct LocalPlane<'a> {
    ground: &'a Ground,
    longitude: f64,
    latitude: f64,
}

impl Ground {
    /// It fails for a system that is not on an ellipsoid, such as that of a building site.
    pub fn of(crs: &Crs) -> Result<Self, CrsError> {
        let (definition, (radius, flattening), unit) = with_context(|context| {
            let geodetic = crs.object(context)?.horizontal().and_then(|horizontal| horizontal.geodetic());
            let geodetic =
                geodetic.filter(|own| own.axes().first().is_some_and(|axis| !axis.direction.contains("centric")));
            let facts =
                geodetic.and_then(|own| Some((own.text(Form::Wkt2).ok()?, own.ellipsoid()?, own.axes().first()?.unit)));
            facts.ok_or_else(|| "it is no map of an ellipsoid".to_owned())
        })
        .map_err(|reason| CrsError::NoTransformation {
            from: crs.to_string(),
            to: "metres on the ground".into(),
            reason,
        })?;
        let ways = || {
            let geographic = Crs::parse(&definition)?;
            Ok([Transformation::new(crs, &geographic)?, Transformation::new(&geographic, crs)?])
        };
        let ways = (!crs.is_geographic()).then(ways).transpose()?;
        Ok(Self { ellipsoid: Geodesic::new(radius, flattening), degrees_in_a_unit: unit.to_degrees(), ways })
    }

    /// `centre` is in the system's own coordinates.
    pub fn around(&self, [x, y]: [f64; 2]) -> Result<LocalPlane<'_>, PointError> {
        let mut centre = [[x, y, f64::NAN]];
        self.in_degrees(&mut centre)?;
        Ok(LocalPlane { ground: self, longitude: centre[0][0], latitude: centre[0][1] })
    }

    fn in_degrees(&self, points: &mut [[f64; 3]]) -> Result<(), PointError> {
        self.ways.iter().try_for_each(|[there, _]| there.transform(points))?;
        for (index, [x, y, _]) in points.iter_mut().enumerate() {
            (*x, *y) = (*x * self.degrees_in_a_unit, *y * self.degrees_in_a_unit);
            if y.abs() > 90.0 + 1e-9 {
                return Err(PointError { index, reason: format!("{y} is no latitude") });
            }
            *y = y.clamp(-90.0, 90.0);
        }
        Ok(())
    }
}

impl LocalPlane<'_> {
    /// From the system's coordinates to metres. Z must be NaN.
    pub fn enter(&self, points: &mut [[f64; 3]]) -> Result<(), PointError> {
        self.ground.in_degrees(points)?;
        for [x, y, _] in points {
            let (distance, azimuth, _, _): (f64, f64, f64, f64) =
                self.ground.ellipsoid.inverse(self.latitude, self.longitude, *y, *x);
            let (east, north) = azimuth.to_radians().sin_cos();
            (*x, *y) = (distance * east, distance * north);
        }
        Ok(())
    }

    /// The way back. Longitudes stay on the centre's side of 180°, so that a shape there is not torn.
    pub fn leave(&self, points: &mut [[f64; 3]]) -> Result<(), PointError> {
        let Ground { ellipsoid, degrees_in_a_unit, ways } = self.ground;
        for [x, y, _] in points.iter_mut() {
            let (latitude, longitude): (f64, f64) =
                ellipsoid.direct(self.latitude, self.longitude, x.atan2(*y).to_degrees(), x.hypot(*y));
            let longitude = longitude + 360.0 * ((self.longitude - longitude) / 360.0).round();
            (*x, *y) = (longitude / degrees_in_a_unit, latitude / degrees_in_a_unit);
        }
        ways.iter().try_for_each(|[_, back]| back.transform(points))
    }
}

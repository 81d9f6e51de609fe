//! Longitude and latitude to Transverse Mercator, several points in one instruction.
//!
//! It is the sixth-order Krüger series that PROJ uses, with the coefficients of Karney (2011), "Transverse Mercator with an
//! accuracy of a few nanometers". Near the central meridian every angle is small enough for a polynomial, so no function of
//! the C library is called. Nothing is fused, so every processor gives the same bits.

use std::collections::HashMap;

use multiversion::multiversion;

/// Points that are worked on together.
pub(crate) const LANES: usize = 16;
type Lanes = [f64; LANES];

/// In degrees from the central meridian and from the equator. The polynomials are exact to the last bit within these.
const REACH: [f64; 2] = [14.0, 89.0];
/// In metres. If PROJ gives anything further away, the operation is not what it was taken for.
const TOLERANCE: f64 = 2e-8;

pub(crate) struct TransverseMercator {
    /// In degrees.
    meridian: f64,
    /// From the latitude to the conformal latitude.
    conformal: [f64; 6],
    /// From the sphere's projection to the ellipsoid's.
    krueger: [f64; 6],
    radius: f64,
    origin: [f64; 2],
}

impl TransverseMercator {
    /// Recognises a pipeline that is this projection and nothing else. `exact` is the operation itself.
    pub fn of(pipeline: &str, exact: impl Fn([f64; 2]) -> [f64; 2]) -> Option<Self> {
        let mut steps =
            pipeline.split("+step").skip(1).map(str::trim).filter(|step| *step != "+proj=axisswap +order=2,1");
        let (Some("+proj=unitconvert +xy_in=deg +xy_out=rad"), Some(step), None) =
            (steps.next(), steps.next(), steps.next())
        else {
            return None;
        };
        let words: HashMap<&str, &str> =
            step.split(' ').map(|word| word.split_once('=').unwrap_or((word, ""))).collect();
        let number = |key| words.get(key)?.parse::<f64>().ok();
        let (major, inverse_flattening) = match words.get("+ellps").copied() {
            Some("GRS80") => (6_378_137.0, 298.257_222_101),
            Some("WGS84") => (6_378_137.0, 298.257_223_563),
            _ => (number("+a")?, number("+rf").filter(|inverse| *inverse > 280.0)?),
        };
        let (meridian, scale, latitude, origin) = match *words.get("+proj")? {
            "utm" => {
                (number("+zone")? * 6.0 - 183.0, 0.9996, 0.0, [500_000.0, words.get("+south").map_or(0.0, |_| 1e7)])
            }
            "tmerc" => (number("+lon_0")?, number("+k")?, number("+lat_0")?, [number("+x_0")?, number("+y_0")?]),
            _ => return None,
        };
        let mut projection = Self::new(meridian, major * scale, inverse_flattening);
        projection.origin = [origin[0], origin[1] - projection.one([meridian, latitude])[1]];
        let samples =
            [[-13.9, -80.0], [13.9, 1.0], [-2.5, 47.0], [7.0, 88.0]].map(|[east, north]| [meridian + east, north]);
        let agrees = |point: &[f64; 2]| {
            projection.one(*point).iter().zip(exact(*point)).all(|(own, other)| (own - other).abs() < TOLERANCE)
        };
        samples.iter().all(agrees).then_some(projection)
    }

    fn new(meridian: f64, major: f64, inverse_flattening: f64) -> Self {
        let n = 1.0 / (2.0 * inverse_flattening - 1.0);
        // Each row begins at the next power of n.
        let series = |rows: [&[f64]; 6]| {
            std::array::from_fn(|row| {
                n.powi(row as i32 + 1) * rows[row].iter().rev().fold(0.0, |sum, term| sum * n + term)
            })
        };
        Self {
            meridian,
            conformal: series([
                &[-2.0, 2.0 / 3.0, 4.0 / 3.0, -82.0 / 45.0, 32.0 / 45.0, 4642.0 / 4725.0],
                &[5.0 / 3.0, -16.0 / 15.0, -13.0 / 9.0, 904.0 / 315.0, -1522.0 / 945.0],
                &[-26.0 / 15.0, 34.0 / 21.0, 8.0 / 5.0, -12686.0 / 2835.0],
                &[1237.0 / 630.0, -12.0 / 5.0, -24832.0 / 14175.0],
                &[-734.0 / 315.0, 109_598.0 / 31185.0],
                &[444_337.0 / 155_925.0],
            ]),
            krueger: series([
                &[1.0 / 2.0, -2.0 / 3.0, 5.0 / 16.0, 41.0 / 180.0, -127.0 / 288.0, 7891.0 / 37800.0],
                &[13.0 / 48.0, -3.0 / 5.0, 557.0 / 1440.0, 281.0 / 630.0, -1_983_433.0 / 1_935_360.0],
                &[61.0 / 240.0, -103.0 / 140.0, 15061.0 / 26880.0, 167_603.0 / 181_440.0],
                &[49561.0 / 161_280.0, -179.0 / 168.0, 6_601_661.0 / 7_257_600.0],
                &[34729.0 / 80640.0, -3_418_889.0 / 1_995_840.0],
                &[212_378_941.0 / 319_334_400.0],
            ]),
            radius: major / (1.0 + n) * polynomial(&[1.0, 1.0 / 4.0, 1.0 / 64.0, 1.0 / 256.0], n * n),
            origin: [0.0; 2],
        }
    }

    /// False for NaN.
    #[inline]
    pub fn reaches(&self, longitude: f64, latitude: f64) -> bool {
        (longitude - self.meridian).abs() <= REACH[0] && latitude.abs() <= REACH[1]
    }

    /// The results for points that it does not reach mean nothing.
    pub fn project(&self, xs: &mut Lanes, ys: &mut Lanes) {
        project_lanes(self, xs, ys);
    }

    #[inline(always)]
    fn one(&self, [longitude, latitude]: [f64; 2]) -> [f64; 2] {
        let (phi, lambda) = (latitude.to_radians(), (longitude - self.meridian).to_radians());
        let (sin_phi, cos_phi) = sin_cos::<12>(phi);
        let shift = sum_of_sines(&self.conformal, 2.0 * sin_phi * cos_phi, 1.0 - 2.0 * sin_phi * sin_phi);
        let (sin_shift, cos_shift) = sin_cos::<3>(shift);
        let (sin_chi, cos_chi) = (sin_phi * cos_shift + cos_phi * sin_shift, cos_phi * cos_shift - sin_phi * sin_shift);
        let (sin_lambda, cos_lambda) = sin_cos::<7>(lambda);

        // On the sphere, xi exceeds the conformal latitude by a small angle, and eta is the inverse tanh of `across`.
        let (along, across) = (cos_chi * cos_lambda, cos_chi * sin_lambda);
        let excess = sin_chi * (cos_chi - along) / (cos_chi * along + sin_chi * sin_chi);
        let xi = excess * polynomial(&ODD_RECIPROCALS[..5], -excess * excess) + shift;
        let eta = across * polynomial(&ODD_RECIPROCALS, across * across);

        // Clenshaw's sum of the sines of multiples of 2 (xi + i eta).
        let scale = 2.0 / (1.0 - across * across);
        let (sin, cos, sinh, cosh) =
            (sin_chi * along * scale, along * along * scale - 1.0, across * scale, scale - 1.0);
        let twice_cos = [2.0 * cos * cosh, -2.0 * sin * sinh];
        let ([real, imaginary], _) =
            self.krueger.iter().rev().fold(([0.0; 2], [0.0; 2]), |(last, before): ([f64; 2], [f64; 2]), term| {
                let real = twice_cos[0] * last[0] - twice_cos[1] * last[1] - before[0] + term;
                ([real, twice_cos[0] * last[1] + twice_cos[1] * last[0] - before[1]], last)
            });
        let north = phi + (xi + (sin * cosh * real - cos * sinh * imaginary));
        let east = eta + (sin * cosh * imaginary + cos * sinh * real);
        [self.radius * east + self.origin[0], self.radius * north + self.origin[1]]
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx"))]
fn project_lanes(projection: &TransverseMercator, xs: &mut Lanes, ys: &mut Lanes) {
    for (x, y) in xs.iter_mut().zip(ys) {
        [*x, *y] = projection.one([*x, *y]);
    }
}

/// The series of atanh, and with alternating signs that of atan.
const ODD_RECIPROCALS: [f64; 13] = {
    let (mut terms, mut index) = ([0.0; 13], 0);
    while index < terms.len() {
        terms[index] = 1.0 / (2 * index + 1) as f64;
        index += 1;
    }
    terms
};

/// Those of the even factorials, and of the odd ones.
const FACTORIAL_RECIPROCALS: [[f64; 12]; 2] = {
    let (mut terms, mut factorial, mut index) = ([[0.0; 12]; 2], 1.0, 0);
    while index < 24 {
        terms[index % 2][index / 2] = 1.0 / factorial;
        index += 1;
        factorial *= index as f64;
    }
    terms
};

#[inline(always)]
fn polynomial(terms: &[f64], x: f64) -> f64 {
    let (last, rest) = (terms[terms.len() - 1], &terms[..terms.len() - 1]);
    rest.iter().rev().fold(last, |sum, term| sum * x + term)
}

#[inline(always)]
fn sin_cos<const TERMS: usize>(angle: f64) -> (f64, f64) {
    let ([even, odd], square) = (&FACTORIAL_RECIPROCALS, -angle * angle);
    (angle * polynomial(&odd[..TERMS], square), polynomial(&even[..TERMS], square))
}

/// Of the multiples of an angle, by Clenshaw's recurrence.
#[inline(always)]
fn sum_of_sines(terms: &[f64; 6], sin: f64, cos: f64) -> f64 {
    sin * terms.iter().rev().fold((0.0, 0.0), |(last, before), term| (2.0 * cos * last - before + term, last)).0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ffi::with_context;
    use crate::transformation::connect;

    #[test]
    fn it_is_within_nanometres_of_proj_wherever_it_reaches() {
        for (from, to) in [(4326, 25832), (4326, 32601), (4326, 32760), (4258, 3035), (4167, 2193), (6318, 6534)] {
            let worst = with_context(|context| {
                let [from, to] = [from, to].map(|code| context.create(&format!("EPSG:{code}")).unwrap());
                let (operation, _) = connect(&from, &to)?;
                let exact = |[x, y]: [f64; 2]| *operation.apply([x, y, 0.0]).first_chunk().unwrap();
                let Some(own) = TransverseMercator::of(&operation.pipeline().unwrap(), exact) else { return Ok(None) };
                let grid = (-100..=100)
                    .flat_map(|x| (-100..=100).map(move |y| [own.meridian + 0.14 * x as f64, 0.89 * y as f64]));
                let apart =
                    grid.flat_map(|point| own.one(point).into_iter().zip(exact(point)).map(|(a, b)| (a - b).abs()));
                Ok::<_, String>(Some(apart.fold(0.0, f64::max)))
            });
            match (to, worst.unwrap()) {
                (3035, worst) => assert_eq!(worst, None, "that is another projection"),
                (_, worst) => assert!(worst.is_some_and(|metres| metres < 1e-8), "{to}: {worst:?}"),
            }
        }
    }
}

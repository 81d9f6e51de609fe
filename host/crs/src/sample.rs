//! A few points that stand for all that were transformed.
//!
//! Asking PROJ which operation it used costs as much as thousands of points, so the report asks about a sample: the four
//! outermost points, and those with the smallest hashes. That is the same sample for every order and batching.

const SCATTERED: usize = 24;

type Point = [f64; 2];

#[derive(Clone, Default)]
pub struct Sample {
    /// Sorted by hash.
    scattered: Vec<(u64, Point)>,
    /// West, east, south and north.
    outermost: Option<[Point; 4]>,
}

impl Sample {
    /// Considers a point with finite coordinates.
    pub fn offer(&mut self, point: Point) {
        let [x, y] = point;
        let [west, east, south, north] = self.outermost.get_or_insert([point; 4]);
        if x <= west[0] && point < *west {
            *west = point;
        }
        if x >= east[0] && point > *east {
            *east = point;
        }
        if y <= south[1] && [y, x] < [south[1], south[0]] {
            *south = point;
        }
        if y >= north[1] && [y, x] > [north[1], north[0]] {
            *north = point;
        }
        let hash = hash(point);
        if self.scattered.get(SCATTERED - 1).is_none_or(|(largest, _)| hash < *largest)
            && let Err(place) = self.scattered.binary_search_by_key(&hash, |(hash, _)| *hash)
        {
            self.scattered.insert(place, (hash, point));
            self.scattered.truncate(SCATTERED);
        }
    }

    /// As [`Self::offer`] for each, but quicker, as few points change the sample.
    #[inline]
    pub fn offer_all(&mut self, points: impl Iterator<Item = Point>) {
        let [west, east, south, north] = self.outermost.unwrap_or_default();
        let largest = self.scattered.get(SCATTERED - 1).map_or(u64::MAX, |(largest, _)| *largest);
        let is_inside = |[x, y]: Point| (x > west[0]) & (x < east[0]) & (y > south[1]) & (y < north[1]);
        points.filter(|point| !is_inside(*point) | (hash(*point) < largest)).for_each(|point| self.offer(point));
    }

    /// The sampled points, each once, from west to east.
    pub fn points(&self) -> Vec<Point> {
        let scattered = self.scattered.iter().map(|(_, point)| *point);
        let mut points: Vec<_> = scattered.chain(self.outermost.into_iter().flatten()).collect();
        points.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
        points.dedup();
        points
    }
}

#[inline]
fn hash([x, y]: Point) -> u64 {
    mix(mix(x.to_bits()) ^ y.to_bits())
}

/// Multiplies by 2^64 over the golden ratio, after bringing down the high bits in which round numbers differ.
fn mix(bits: u64) -> u64 {
    (bits ^ (bits >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

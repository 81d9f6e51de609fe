//! Sorts items in memory by a few bits of their keys at a time, which moves each of them only once or twice.

use bytemuck::Pod;

/// Fewer are sorted sooner by comparing them.
const FEWEST_ITEMS: usize = 256;

/// Something to sort. No two may have both the same key and the same tiebreaker, so that there is only one order.
pub trait Item: Pod + Send {
    fn key(&self) -> u128;

    fn tiebreaker(&self) -> u64;
}

/// Takes fewer than 2³² items.
pub fn sort<T: Item>(items: &mut [T]) {
    let keys = items.iter().map(T::key);
    let (least, greatest) = keys.fold((u128::MAX, 0), |(least, greatest), key| (least.min(key), greatest.max(key)));
    if items.len() < FEWEST_ITEMS || least == greatest {
        return items.sort_unstable_by_key(|item| (item.key(), item.tiebreaker()));
    }
    let shift = ((greatest - least).ilog2() + 1).saturating_sub(u32::BITS);
    let mut ranks =
        Vec::from_iter(items.iter().zip(0u32..).map(|(item, at)| (((item.key() - least) >> shift) as u32, at)));
    radsort::sort_by_key(&mut ranks, |(rank, _)| *rank);
    let unsorted = items.to_vec();
    items.iter_mut().zip(&ranks).for_each(|(item, (_, at))| *item = unsorted[*at as usize]);
    drop(unsorted);
    let mut start = 0;
    for ties in ranks.chunk_by(|a, b| a.0 == b.0) {
        if ties.len() > 1 {
            sort(&mut items[start..start + ties.len()]);
        }
        start += ties.len();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Item for [u64; 3] {
        fn key(&self) -> u128 {
            u128::from(self[0]) << 64 | u128::from(self[1])
        }

        fn tiebreaker(&self) -> u64 {
            self[2]
        }
    }

    #[test]
    fn keys_of_any_spread_come_out_as_by_comparing() {
        let scattered = |at: u64| at.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let shapes: [&dyn Fn(u64) -> [u64; 2]; 5] = [
            &|at| [scattered(at), scattered(at + 1)],
            &|at| [0, scattered(at) >> 54],
            &|at| [u64::MAX * (at % 2), scattered(at) >> (at % 64)],
            &|at| [at % 3, at % 2],
            &|_| [7, 7],
        ];
        for (key, count) in shapes.iter().flat_map(|key| [0, 1, 300, 5000].map(|count| (key, count))) {
            let mut items = Vec::from_iter((0..count).map(|at| [key(at)[0], key(at)[1], scattered(at)]));
            let mut expected = items.clone();
            expected.sort();
            sort(&mut items);
            assert!(items == expected, "{count} items");
        }
    }
}

//! A hash table that numbers distinct keys, without an allocation for each.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use crate::Keys;

const FEWEST_SLOTS: usize = 16;

/// Gives each distinct key a number, from 0 in the order of insertion.
pub struct KeyIndex {
    keys: Keys,
    /// A power of two, of which at most half are in use.
    slots: Vec<Slot>,
    hasher: RandomState,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    hash: u32,
    /// From 1, as 0 marks a free slot.
    number: u32,
}

impl Default for KeyIndex {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl KeyIndex {
    pub const MOST_KEYS: usize = 1 << 30;

    pub const WARMED_AT_ONCE: usize = 64;

    pub fn with_capacity(keys: usize) -> Self {
        let slots = vec![Slot::default(); (keys * 2).next_power_of_two().max(FEWEST_SLOTS)];
        Self { keys: Keys::default(), slots, hasher: RandomState::default() }
    }

    /// The key's number, and whether it is new.
    #[inline]
    pub fn insert(&mut self, key: &[u8]) -> (usize, bool) {
        let hash = self.hash(key);
        let free = match self.search(key, hash) {
            Ok(number) => return (number, false),
            Err(free) => free,
        };
        self.keys.push(key);
        self.slots[free] = Slot { hash, number: self.len() as u32 };
        if self.len() * 2 > self.slots.len() {
            self.grow();
        }
        (self.len() - 1, true)
    }

    /// Fetches the slots of the first keys into the cache, all at once, ahead of their insertion.
    pub fn warm<'a>(&self, keys: impl Iterator<Item = &'a [u8]>) {
        let slots =
            keys.take(Self::WARMED_AT_ONCE).map(|key| self.slots[self.hash(key) as usize & (self.slots.len() - 1)]);
        std::hint::black_box(slots.fold(0, |all, slot| all ^ slot.number));
    }

    #[inline]
    pub fn find(&self, key: &[u8]) -> Option<usize> {
        self.search(key, self.hash(key)).ok()
    }

    /// As [`KeyIndex::find`] for each. The steps are separate loops, so that the processor waits for many reads at once.
    pub fn find_all(&self, keys: &Keys) -> Vec<Option<u32>> {
        let hashes = Vec::from_iter(keys.iter().map(|key| self.hash(key)));
        let slots = Vec::from_iter(hashes.iter().map(|hash| self.slots[*hash as usize & (self.slots.len() - 1)]));
        let likely = |(slot, hash): (&Slot, &u32)| {
            (slot.number != 0 && slot.hash == *hash).then(|| self.key(slot.number as usize - 1))
        };
        let likely = Vec::from_iter(slots.iter().zip(&hashes).map(likely));
        let number = |(row, key): (usize, &[u8])| match slots[row].number {
            0 => None,
            number if likely[row] == Some(key) => Some(number - 1),
            _ => self.search(key, hashes[row]).ok().map(|number| number as u32),
        };
        keys.iter().enumerate().map(number).collect()
    }

    #[inline]
    pub fn key(&self, number: usize) -> &[u8] {
        self.keys.get(number)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.keys.bytes() + size_of_val(&*self.slots)
    }

    #[inline]
    fn hash(&self, key: &[u8]) -> u32 {
        (self.hasher.hash_one(key) >> 32) as u32
    }

    /// The key's number, or else the slot in which it belongs.
    #[inline]
    fn search(&self, key: &[u8], hash: u32) -> Result<usize, usize> {
        let mut at = hash as usize;
        loop {
            at &= self.slots.len() - 1;
            let slot = self.slots[at];
            if slot.number == 0 {
                return Err(at);
            }
            if slot.hash == hash && self.key(slot.number as usize - 1) == key {
                return Ok(slot.number as usize - 1);
            }
            at += 1;
        }
    }

    fn grow(&mut self) {
        let mut slots = vec![Slot::default(); self.slots.len() * 2];
        let mask = slots.len() - 1;
        for slot in self.slots.iter().filter(|slot| slot.number != 0) {
            let mut at = slot.hash as usize & mask;
            while slots[at].number != 0 {
                at = (at + 1) & mask;
            }
            slots[at] = *slot;
        }
        self.slots = slots;
    }
}

//! The long values of memo fields, which lie in a `.dbt` or FoxPro's `.fpt`.

use geoferry_plugin::{Error, Result, SourceFile};

use crate::sidecars::Sidecars;

const DBASE_BLOCK_SIZE: u16 = 512;
/// Begins a dBase IV memo, which gives its length. A dBase III memo runs to an end mark.
const DBASE_IV_MARK: [u8; 4] = [0xFF, 0xFF, 0x08, 0x00];
const END_MARK: u8 = 0x1A;
const LONGEST_MEMO: usize = 256 << 20;
/// Rows that name the same memo each get a copy of it.
const MOST_REPEATED_BYTES: u64 = 256 << 20;

pub struct Memos {
    file: SourceFile,
    block_size: u64,
    is_foxpro: bool,
}

impl Memos {
    pub fn open(sidecars: &Sidecars) -> Result<Option<Self>> {
        let foxpro = sidecars.find("fpt");
        let is_foxpro = foxpro.is_some();
        let Some(path) = foxpro.or_else(|| sidecars.find("dbt")) else { return Ok(None) };
        let file = SourceFile::open(path)?;
        let header = file.read(0, 22)?;
        let pairs = header.as_chunks().0;
        let size = if is_foxpro { u16::from_be_bytes(pairs[3]) } else { u16::from_le_bytes(pairs[10]) };
        Ok(Some(Self { file, block_size: if size == 0 { DBASE_BLOCK_SIZE } else { size }.into(), is_foxpro }))
    }

    /// `total` counts the bytes of the memos that are held at once.
    pub fn read(&self, block: u32, total: &mut u64) -> Result<Vec<u8>> {
        let memo = self.memo_at(u64::from(block) * self.block_size)?;
        *total += memo.len() as u64;
        if *total > self.file.size() + MOST_REPEATED_BYTES {
            return Err(Error::unsupported(
                "the rows repeat the same memos to more than 256 MiB; give a smaller -r CHUNK_BYTES",
            ));
        }
        Ok(memo)
    }

    fn within_limit(&self, offset: u64, length: usize) -> Result<usize> {
        if length > LONGEST_MEMO {
            let error = Error::unsupported("the memo is longer than the limit of 256 MiB");
            return Err(error.in_file(self.file.path()).at_byte(offset));
        }
        Ok(length)
    }

    fn memo_at(&self, offset: u64) -> Result<Vec<u8>> {
        if self.is_foxpro {
            let length = u32::from_be_bytes(self.file.read(offset, 8)?.as_chunks().0[1]);
            return self.file.read(offset + 8, self.within_limit(offset, length as usize)?);
        }
        if let [DBASE_IV_MARK, length] = self.file.read_up_to(offset, 8)?.as_chunks().0 {
            let length = u32::from_le_bytes(*length).saturating_sub(8);
            return self.file.read(offset + 8, self.within_limit(offset, length as usize)?);
        }
        let mut memo = Vec::new();
        loop {
            let more = self.file.read_up_to(offset + memo.len() as u64, DBASE_BLOCK_SIZE.into())?;
            if more.is_empty() {
                return Err(Error::data("the file is cut short in a memo").in_file(self.file.path()).at_byte(offset));
            }
            let end = memchr::memchr(END_MARK, &more);
            memo.extend_from_slice(&more[..end.unwrap_or(more.len())]);
            self.within_limit(offset, memo.len())?;
            if end.is_some() {
                return Ok(memo);
            }
        }
    }
}

//! Builds an SQLite table b-tree from rows in ascending order of rowid, bottom up.

use std::io::Read;

use geoferry_plugin::Result;

use super::pages::{PAGE_SIZE, Page, PageFile};
use super::record::{integer_type, put_varint, varint_length};

const LEAF: u8 = 13;
const INTERIOR: u8 = 5;
/// The file format's limits on how much of a record stays in the leaf.
const MOST_LOCAL: usize = PAGE_SIZE - 35;
const LEAST_LOCAL: usize = (PAGE_SIZE - 12) * 32 / 255 - 23;
const OVERFLOW_CAPACITY: usize = PAGE_SIZE - 4;
/// So many children fit an interior page even with the longest rowids.
const FAN_OUT: usize = (PAGE_SIZE - 12) / (2 + 4 + 9);

/// A page that is being filled: cell pointers grow from the front, and cells from the back.
struct Node {
    page: Box<Page>,
    header_size: usize,
    cells: usize,
    content: usize,
}

impl Node {
    fn new(page_type: u8) -> Self {
        let mut page = Box::new([0; PAGE_SIZE]);
        page[0] = page_type;
        Self { page, header_size: if page_type == LEAF { 8 } else { 12 }, cells: 0, content: PAGE_SIZE }
    }

    #[inline]
    fn pointers_end(&self) -> usize {
        self.header_size + 2 * self.cells
    }

    #[inline]
    fn has_room(&self, size: usize) -> bool {
        self.pointers_end() + 2 + size <= self.content
    }

    /// Gives the new cell to be filled.
    #[inline]
    fn add(&mut self, size: usize) -> &mut [u8] {
        self.content -= size;
        let pointer = self.pointers_end();
        self.page[pointer..pointer + 2].copy_from_slice(&(self.content as u16).to_be_bytes());
        self.cells += 1;
        &mut self.page[self.content..self.content + size]
    }

    /// Completes the page, and makes the node empty for another use.
    fn seal(&mut self) -> &Page {
        let unused = self.pointers_end()..self.content;
        self.page[unused].fill(0);
        self.page[3..5].copy_from_slice(&(self.cells as u16).to_be_bytes());
        self.page[5..7].copy_from_slice(&(self.content as u16).to_be_bytes());
        (self.cells, self.content) = (0, PAGE_SIZE);
        &self.page
    }
}

/// A written page, and the greatest rowid under it.
#[derive(Clone, Copy)]
struct Child {
    page: u32,
    last_rowid: i64,
}

pub struct TreeBuilder {
    leaf: Node,
    last_rowid: Option<i64>,
    /// For each level from the leaves up, the pages that have no parent yet.
    orphans: Vec<Vec<Child>>,
}

impl TreeBuilder {
    pub fn new() -> Self {
        Self { leaf: Node::new(LEAF), last_rowid: None, orphans: Vec::new() }
    }

    pub fn last_rowid(&self) -> Option<i64> {
        self.last_rowid
    }

    /// Adds a record, given in two parts. The rowid must be greater than the last.
    #[inline]
    pub fn push(&mut self, pages: &mut PageFile, rowid: i64, [header, body]: [&[u8]; 2]) -> Result<()> {
        let length = header.len() + body.len();
        if length > MOST_LOCAL {
            let start = overflow(pages, header.chain(body), length)?;
            self.add_cell(pages, rowid, length, start.len())?.copy_from_slice(&start);
            return Ok(());
        }
        let (first, second) = self.add_cell(pages, rowid, length, length)?.split_at_mut(header.len());
        first.copy_from_slice(header);
        second.copy_from_slice(body);
        Ok(())
    }

    /// As [`Self::push`], for a record of the rowid's null and one integer.
    #[inline]
    pub fn push_integer(&mut self, pages: &mut PageFile, rowid: i64, integer: i64) -> Result<()> {
        let (serial_type, size) = integer_type(integer);
        let (header, body) = self.add_cell(pages, rowid, 3 + size, 3 + size)?.split_at_mut(3);
        header.copy_from_slice(&[3, 0, serial_type]);
        body.iter_mut().rev().enumerate().for_each(|(place, byte)| *byte = (integer >> (8 * place)) as u8);
        Ok(())
    }

    /// Gives the room for those `local` bytes of a record that stay in the leaf.
    #[inline(always)]
    fn add_cell(&mut self, pages: &mut PageFile, rowid: i64, length: usize, local: usize) -> Result<&mut [u8]> {
        let sizes = [length as u64, rowid as u64].map(varint_length);
        let size = sizes[0] + sizes[1] + local;
        if !self.leaf.has_room(size) {
            self.write_leaf(pages)?;
        }
        self.last_rowid = Some(rowid);
        let (stated_length, rest) = self.leaf.add(size).split_at_mut(sizes[0]);
        let (key, record) = rest.split_at_mut(sizes[1]);
        put_varint(length as u64, stated_length);
        put_varint(rowid as u64, key);
        Ok(record)
    }

    fn write_leaf(&mut self, pages: &mut PageFile) -> Result<()> {
        let child = Child { page: pages.append(self.leaf.seal())?, last_rowid: self.last_rowid.unwrap_or_default() };
        self.note(pages, 0, child)
    }

    fn note(&mut self, pages: &mut PageFile, level: usize, child: Child) -> Result<()> {
        if level == self.orphans.len() {
            self.orphans.push(Vec::new());
        }
        self.orphans[level].push(child);
        // Two stay behind, because an interior page must have a cell and so two children.
        if self.orphans[level].len() == FAN_OUT + 2 { self.write_parent(pages, level, FAN_OUT) } else { Ok(()) }
    }

    fn write_parent(&mut self, pages: &mut PageFile, level: usize, count: usize) -> Result<()> {
        let children: Vec<Child> = self.orphans[level].drain(..count).collect();
        let page = pages.append(&interior(&children))?;
        self.note(pages, level + 1, Child { page, last_rowid: children[count - 1].last_rowid })
    }

    /// Writes all but the root, which nothing in the tree refers to, so that it can be put anywhere.
    pub fn finish(&mut self, pages: &mut PageFile) -> Result<Box<Page>> {
        if self.orphans.is_empty() {
            return Ok(Box::new(*self.leaf.seal()));
        }
        self.write_leaf(pages)?;
        let mut level = 0;
        loop {
            if self.orphans[level].len() > FAN_OUT {
                self.write_parent(pages, level, FAN_OUT / 2)?;
            }
            if level + 1 == self.orphans.len() {
                return Ok(interior(&self.orphans[level]));
            }
            self.write_parent(pages, level, self.orphans[level].len())?;
            level += 1;
        }
    }
}

fn interior(children: &[Child]) -> Box<Page> {
    let mut node = Node::new(INTERIOR);
    if let Some((rightmost, others)) = children.split_last() {
        for child in others {
            let (page, key) = node.add(4 + varint_length(child.last_rowid as u64)).split_at_mut(4);
            page.copy_from_slice(&child.page.to_be_bytes());
            put_varint(child.last_rowid as u64, key);
        }
        node.page[8..12].copy_from_slice(&rightmost.page.to_be_bytes());
    }
    node.seal();
    node.page
}

/// Writes the end of a long record to a chain of pages, and gives what stays in the leaf.
fn overflow(pages: &mut PageFile, mut record: impl Read, length: usize) -> Result<Vec<u8>> {
    let filling_the_chain = LEAST_LOCAL + (length - LEAST_LOCAL) % OVERFLOW_CAPACITY;
    let local = if filling_the_chain <= MOST_LOCAL { filling_the_chain } else { LEAST_LOCAL };
    let mut start = vec![0; local + 4];
    record.read_exact(&mut start[..local])?;
    start[local..].copy_from_slice(&pages.upcoming()[0].to_be_bytes());
    let mut left = length - local;
    while left > 0 {
        let size = left.min(OVERFLOW_CAPACITY);
        left -= size;
        let mut page = [0; PAGE_SIZE];
        page[..4].copy_from_slice(&if left > 0 { pages.upcoming()[1] } else { 0 }.to_be_bytes());
        record.read_exact(&mut page[4..4 + size])?;
        pages.append(&page)?;
    }
    Ok(start)
}

#[cfg(test)]
mod tests {
    use rusqlite::Connection;

    use super::super::pages::overwrite;
    use super::super::record::Records;
    use super::*;

    fn content(size: usize) -> Vec<u8> {
        (0..size).map(|at| (at % 251) as u8).collect()
    }

    /// Builds a table of blobs after `padding` pages that belong to nothing, and has SQLite read it back.
    fn built(padding: u32, rows: &[(i64, usize)]) -> (tempfile::NamedTempFile, Connection) {
        let file = tempfile::NamedTempFile::new().unwrap();
        Connection::open(file.path()).unwrap().execute_batch("CREATE TABLE t (id INTEGER PRIMARY KEY, b)").unwrap();
        file.as_file().set_len(u64::from(2 + padding) * PAGE_SIZE as u64).unwrap();
        let (mut pages, mut tree) = (PageFile::open(file.path()).unwrap(), TreeBuilder::new());
        for (rowid, size) in rows {
            let mut records = Records::default();
            records.begin();
            records.blob(|out| out.extend(content(*size)));
            records.end();
            tree.push(&mut pages, *rowid, records.get(0)).unwrap();
        }
        let root = tree.finish(&mut pages).unwrap();
        pages.close().unwrap();
        overwrite(file.path(), &[(2, root.to_vec())]).unwrap();
        let connection = Connection::open(file.path()).unwrap();
        for (rowid, size) in rows {
            let blob: Vec<u8> =
                connection.query_row("SELECT b FROM t WHERE id = ?", [rowid], |row| row.get(0)).unwrap();
            assert!(blob == content(*size), "row {rowid}");
        }
        (file, connection)
    }

    fn check(rows: &[(i64, usize)]) {
        let verdict: String = built(0, rows).1.query_row("PRAGMA integrity_check", [], |row| row.get(0)).unwrap();
        assert_eq!(verdict, "ok", "{} rows", rows.len());
    }

    #[test]
    fn trees_are_sound_around_each_count_at_which_a_page_fills() {
        for leaves in [0, 1, 2].into_iter().chain(FAN_OUT - 1..FAN_OUT + 5).chain(2 * FAN_OUT..2 * FAN_OUT + 4) {
            check(&(0..leaves as i64).map(|rowid| (rowid - 300, 3000)).collect::<Vec<_>>());
        }
    }

    #[test]
    fn records_are_sound_around_each_size_at_which_they_overflow() {
        let sizes = (4040..4110).chain(4560..4600).chain(8130..8200).chain([0, 100_000]);
        check(&sizes.enumerate().map(|(rowid, size)| ((rowid as i64) << 55, size)).collect::<Vec<_>>());
    }

    #[test]
    fn the_lock_page_is_left_out() {
        let (file, _) = built((1 << 18) - 5, &[(1, 40_000), (2, 10)]);
        let lock_page = geoferry_plugin::SourceFile::open(file.path()).unwrap().read(1 << 30, PAGE_SIZE).unwrap();
        assert_eq!(lock_page, [0; PAGE_SIZE]);
    }
}

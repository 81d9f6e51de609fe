//! One layer on its way into the file.

use std::sync::Arc;

use geoferry_plugin::{Context, Error, Result, Table};
use geoferry_sorting::{Block, Spill};
use rusqlite::Connection;

use super::btree::TreeBuilder;
use super::change::Changes;
use super::declare::Declaration;
use super::encode::Encoded;
use super::facts::Facts;
use super::insert;
use super::pages::PageFile;
use super::plan::Plan;
use super::record::Records;
use super::rtree::{self, Entries, Entry, Shadow, ShadowTables};

pub struct Output {
    pub plan: Arc<Plan>,
    pub facts: Facts,
    /// The rows that went straight into pages, and their entries for the R-tree.
    tree: Option<TreeBuilder>,
    entries: Entries,
    pub last_key_in_pages: Option<i64>,
    /// How many rows are in pages, or have been inserted.
    pub rows_stored: u64,
    /// The rows that wait to be inserted. Once one waits, all later ones do, so that they keep their order.
    pub waiting: Vec<Block>,
    pub waiting_rows: u64,
    /// How a new table has been declared, once it is.
    pub declaration: Option<Declaration>,
    /// Whether the R-tree is only its three plain tables so far, without its virtual table and triggers.
    pub has_bare_index: bool,
    /// Whether it was written to since the last commit.
    pub is_unsettled: bool,
    /// Set where rows take effect one by one.
    pub changes: Option<Changes>,
}

impl Output {
    pub fn new(plan: Plan) -> Self {
        Self {
            facts: Facts::new(&plan),
            plan: Arc::new(plan),
            tree: None,
            entries: Entries::default(),
            last_key_in_pages: None,
            rows_stored: 0,
            waiting: Vec::new(),
            waiting_rows: 0,
            declaration: None,
            has_bare_index: false,
            is_unsettled: false,
            changes: None,
        }
    }

    pub fn awaits_creation(&self) -> bool {
        self.plan.is_new && self.declaration.is_none()
    }

    /// Notes that the waiting rows have been inserted.
    pub fn settled(&mut self, context: &Context) {
        self.rows_stored += std::mem::take(&mut self.waiting_rows);
        (self.waiting, self.is_unsettled) = (Vec::new(), false);
        self.facts.report(&self.plan, context);
    }

    pub fn add(&mut self, encoded: &Encoded, pages: Option<&mut PageFile>, spill: &Spill) -> Result<()> {
        self.facts.merge(&encoded.facts);
        let placed = match pages {
            Some(pages) if self.waiting.is_empty() => self.place(encoded, pages, spill)?,
            _ => 0,
        };
        self.keep_waiting(encoded, placed..encoded.rows.len(), spill)
    }

    /// As [`Self::add`], where the plan is row by row.
    pub fn change(
        &mut self,
        connection: &Connection,
        table: &Table,
        encoded: &Encoded,
        spill: &Spill,
        context: &Context,
    ) -> Result<()> {
        let Some(changes) = &mut self.changes else { return Err(Error::bug("the table is not ready for changes")) };
        self.facts.merge(&encoded.facts);
        let postponed = changes.apply(connection, table, encoded, &mut self.facts, context)?;
        self.keep_waiting(encoded, postponed.into_iter(), spill)
    }

    fn keep_waiting(
        &mut self,
        encoded: &Encoded,
        rows: impl ExactSizeIterator<Item = usize>,
        spill: &Spill,
    ) -> Result<()> {
        if rows.len() > 0 {
            self.waiting_rows += rows.len() as u64;
            self.waiting.push(spill.append(&insert::to_block(encoded, rows))?);
        }
        Ok(())
    }

    /// Puts rows into pages for as long as their keys ascend, and says how many.
    fn place(&mut self, encoded: &Encoded, pages: &mut PageFile, spill: &Spill) -> Result<usize> {
        let (tree, mut placed) = (self.tree.get_or_insert_with(TreeBuilder::new), 0);
        for row in &encoded.rows {
            let last = tree.last_rowid();
            let key = row.key.or_else(|| last.unwrap_or(0).checked_add(1));
            let Some(key) = key.filter(|key| Some(*key) > last) else { break };
            tree.push(pages, key, encoded.records.get(placed))?;
            if let Some(bounds) = row.bounds.filter(|_| self.plan.wants_index) {
                self.entries.push(Entry { id: key, bounds }, spill)?;
            }
            placed += 1;
        }
        self.last_key_in_pages = tree.last_rowid();
        self.rows_stored += placed as u64;
        self.entries.set_aside(spill)?;
        Ok(placed)
    }

    /// Completes the b-trees of the table and its R-tree, and gives each one's name and root page.
    pub fn finish_trees(
        &mut self,
        pages: &mut PageFile,
        spill: &Arc<Spill>,
        context: &Context,
    ) -> Result<Vec<(String, Block)>> {
        let root = self.tree.take().unwrap_or_else(TreeBuilder::new).finish(pages)?;
        let mut roots = vec![(self.plan.table.clone(), spill.append(&*root)?)];
        if let Some(name) = self.plan.rtree_name().filter(|_| self.plan.wants_index) {
            let trees = Shadow::ALL.map(|_| TreeBuilder::new());
            let mut tables = ShadowPages { pages, trees, record: Records::default() };
            rtree::pack(std::mem::take(&mut self.entries), rtree::NODE_SIZE, &mut tables, spill, context)?;
            for (shadow, tree) in Shadow::ALL.into_iter().zip(&mut tables.trees) {
                roots.push((shadow.table(&name), spill.append(&*tree.finish(tables.pages)?)?));
            }
        }
        Ok(roots)
    }
}

struct ShadowPages<'a> {
    pages: &'a mut PageFile,
    trees: [TreeBuilder; 3],
    record: Records,
}

impl ShadowTables for ShadowPages<'_> {
    fn node(&mut self, number: i64, data: &[u8]) -> Result<()> {
        self.record.clear();
        self.record.begin();
        self.record.blob(|out| out.extend_from_slice(data));
        self.record.end();
        self.trees[Shadow::Node as usize].push(self.pages, number, self.record.get(0))
    }

    #[inline]
    fn holder(&mut self, table: Shadow, id: i64, node: i64) -> Result<()> {
        self.trees[table as usize].push_integer(self.pages, id, node)
    }
}

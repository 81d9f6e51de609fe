//! Reshapes, holds, sorts and groups tables in bounded memory.
//!
//! Every function that moves rows keeps them traceable to where they were read. The graph orders features by that trace.

mod batcher;
mod columns;
mod common_crs;
mod gather;
mod grouping;
mod key_index;
mod key_sort;
mod keyed_spool;
mod keys;
mod layers;
mod likeness;
mod memory;
mod merging;
mod number;
mod numbers_seen;
mod pool;
mod rows;
mod schema_feature;
mod shelf;
mod sizes;
mod sort;
mod spool;
mod summary;
mod tally;
mod unify;

pub use batcher::Batcher;
pub use columns::{
    is_row_counter, keep_columns, with_array, with_column, with_columns_for, with_feature_type, with_geometry,
    without_keys,
};
pub use common_crs::CommonCrs;
pub use gather::{blank_row, concatenated, gather};
pub use grouping::{Group, Grouping};
pub use key_index::KeyIndex;
pub use key_sort::{KeyCursor, KeySort};
pub use keyed_spool::{KeySpool, KeyedSpool};
pub use keys::{Comparison, KeyColumn, Keys, Order};
pub use likeness::Likeness;
pub use memory::{Lease, Memory};
pub use merging::{Conflict, Merge, Merging, null_rows};
pub use number::Number;
pub use numbers_seen::{NumbersSeen, push_result};
pub use pool::on_pool;
pub use rows::{keep_rows, take_rows};
pub use schema_feature::{SchemaAttribute, SchemaFeature, schema_feature_of};
pub use shelf::temporary_file_failed;
pub use sizes::{row_sizes, size_of_table};
pub use sort::{ExternalSort, Sorted};
pub use spool::{Entry, Spool};
pub use summary::{Accumulation, Parts, Summariser, Summary, aggregated};
pub use tally::{Statistic, Tally, has_value};
pub use unify::{Unified, as_one, common_layer_of, conform, retyped, unified};

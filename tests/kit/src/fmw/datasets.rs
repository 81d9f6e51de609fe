//! The readers and writers of a workspace.

use super::tag::Tag;
use super::{Fmw, Pairs};

impl Fmw {
    /// Adds a reader, whose `options` go into the body.
    pub fn reader(self, keyword: &str, format: &str, dataset: &str, options: Pairs<'_>) -> Self {
        self.dataset(true, keyword, format, dataset, options)
    }

    /// Adds a writer, whose `options` go into the body.
    pub fn writer(self, keyword: &str, format: &str, dataset: &str, options: Pairs<'_>) -> Self {
        self.dataset(false, keyword, format, dataset, options)
    }

    /// Adds a reader's feature type, with the names and types of its `columns` and its own `options`.
    pub fn source(self, name: &str, keyword: &str, columns: Pairs<'_>, options: Pairs<'_>) -> Self {
        self.feature_type(true, name, keyword, columns, options)
    }

    /// Adds a writer's feature type, with the names and types of its `columns` and its own `options`.
    pub fn sink(self, name: &str, keyword: &str, columns: Pairs<'_>, options: Pairs<'_>) -> Self {
        self.feature_type(false, name, keyword, columns, options)
    }

    /// A reader and its feature type `name`, which gives all columns of the file.
    pub fn csv_reader(self, name: &str, file: &str) -> Self {
        let keyword = format!("CSV2_{}", self.nodes.len() + 1);
        let options = [
            ("DELIMITER", "<comma>"),
            ("FIELD_NAMES_LINE", "1"),
            ("DATA_START_LINE", "2"),
            ("ENCODING", "UTF-8"),
            ("SCAN_TYPES", "Yes"),
        ];
        self.reader(&keyword, "CSV2", file, &options)
            .source(name, &keyword, &[], &[])
            .set(name, "MERGE_FILTER", "*")
            .set(name, "MERGE_FILTER_TYPE", "FILTER_TYPE_GLOB")
    }

    /// A writer and its feature type `name`, which writes all that arrives to `name.csv` in the folder.
    pub fn csv_writer(self, name: &str, folder: &str) -> Self {
        let keyword = format!("CSV2_{}", self.nodes.len() + 1);
        let options =
            [("EXTENSION", "csv"), ("DELIMITER", "<comma>"), ("ENCODING", "UTF-8"), ("WRITE_BOM_FOR_UNICODE", "No")];
        let own = [("csv_existing_file_handling", "Yes"), ("csv_write_field_names", "firstrow")];
        self.writer(&keyword, "CSV2", folder, &options)
            .sink(name, &keyword, &[], &own)
            .set(name, "DYNAMIC_SCHEMA", "true")
            .set(name, "DYNAMIC_SCHEMA_SOURCES", "")
    }

    fn dataset(self, is_source: bool, keyword: &str, format: &str, dataset: &str, options: Pairs<'_>) -> Self {
        let (role, direction) = if is_source { ("READER", "IN") } else { ("WRITER", "OUT") };
        let attributes = [
            ("IS_SOURCE", if is_source { "true" } else { "false" }),
            ("ROLE", role),
            ("FORMAT", format),
            ("DATASET", dataset),
            ("KEYWORD", keyword),
            ("COORDSYS", ""),
        ];
        let mut workspace = self.node(keyword, Tag::new("DATASET", &attributes));
        for (option, value) in options {
            let name = format!("{format}_{direction}_{option}_{keyword}");
            workspace
                .body
                .extend([format!("DEFAULT_MACRO {name} {value}"), format!("{keyword}_{option} \"$({name})\"")]);
        }
        workspace.body(&format!("{keyword}_DATASET \"{dataset}\""))
    }

    fn feature_type(self, is_source: bool, name: &str, keyword: &str, columns: Pairs<'_>, options: Pairs<'_>) -> Self {
        let attributes = [
            ("IS_SOURCE", if is_source { "true" } else { "false" }),
            ("NODE_NAME", name),
            ("FEATURE_TYPE_NAME", ""),
            ("FEATURE_TYPE_NAME_QUALIFIER", ""),
            ("KEYWORD", keyword),
            ("DYNAMIC_SCHEMA", "false"),
        ];
        let mut tag = Tag::new("FEATURE_TYPE", &attributes);
        for (column, kind) in columns {
            let column = Self::encode(column);
            let own = [("ATTR_NAME", &*column), ("ATTR_TYPE", kind), ("ATTR_HAS_PORT", "true"), ("ATTR_VALUE", "")];
            tag.add(&Tag::new("FEAT_ATTRIBUTE", &own));
        }
        for (key, value) in options {
            tag.add(&Tag::new("DEFLINE_PARM", &[("PARM_NAME", key), ("PARM_VALUE", value)]));
        }
        self.node(name, tag)
    }
}

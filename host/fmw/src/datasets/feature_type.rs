//! A feature type of a reader or a writer, wherever the file keeps it.

use super::options::Options;
use crate::element::Element;
use crate::words;

pub struct FeatureType<'a> {
    /// Empty for the blank one.
    pub name: String,
    /// A database's schema.
    pub qualifier: String,
    /// An expression for the layer's name, encoded, or else empty.
    pub fan_out: String,
    pub columns: Vec<Column>,
    /// The format attributes that the editor shows.
    pub exposed: Vec<String>,
    /// The format's names for its kinds of geometry.
    pub geometries: Vec<String>,
    pub geometry_name: String,
    /// A reader's takes other layers too.
    pub is_merging: bool,
    pub is_dynamic: bool,
    pub options: Options<'a>,
}

pub struct Column {
    pub name: String,
    /// The format's type, as in `varchar(20)` or `int,PrimaryKey`.
    pub kind: String,
    /// What a writer sets it to, encoded, or else empty.
    pub value: String,
}

impl<'a> FeatureType<'a> {
    pub fn blank(dataset: &Options<'a>) -> Self {
        let (name, qualifier, fan_out, columns, exposed, geometries, geometry_name) = Default::default();
        let options = dataset.others(Vec::new());
        Self {
            name,
            qualifier,
            fan_out,
            columns,
            exposed,
            geometries,
            geometry_name,
            is_merging: false,
            is_dynamic: false,
            options,
        }
    }

    pub fn of(element: &Element, dataset: &Options<'a>) -> Self {
        let shown = element.children("DEFLINE_PARM").map(|own| (own.get("PARM_NAME"), own.get("PARM_VALUE")));
        let hidden = element.children("NON_GUI_DEFLINE_PARM").flat_map(|own| own.get("VALUE").split(';'));
        // Those of FME's own only tell the editor how to draw the feature type.
        let hidden = hidden.filter_map(|pair| pair.split_once(',')).filter(|(name, _)| !name.starts_with("fme_"));
        let options = hidden.chain(shown).map(|(name, value)| (name.to_owned(), value.to_owned()));

        let (exposed, own): (Vec<_>, Vec<_>) =
            element.children("FEAT_ATTRIBUTE").partition(|own| own.get("EXPOSABLE_ATTR") == "true");
        let column = |own: &&Element| Column {
            name: words::decode(own.get("ATTR_NAME")),
            kind: own.get("ATTR_TYPE").to_owned(),
            value: own.get("ATTR_VALUE").to_owned(),
        };
        let named = element.children("FEAT_GEOMETRY").next();
        let geometries = match (element.get("DYNAMIC_SCHEMA_GEOMETRY"), element.get("FEAT_GEOMTYPE")) {
            ("FIXED", _) if !element.get("DYNAMIC_SCHEMA_GEOMETRY_NAME").is_empty() => {
                element.get("DYNAMIC_SCHEMA_GEOMETRY_NAME")
            }
            ("AUTOMATIC" | "FIRST_ENCOUNTERED", _) => "",
            (_, "") => named.map_or("", |named| named.get("TYPE")),
            (_, own) => own,
        };
        let fan_out = match element.get("FEATURE_TYPE_NAME") {
            "" if element.get("FANOUT") == "Yes" => format!("@Value({})", element.get("FANOUT_ID_ATTR")),
            own => own.to_owned(),
        };
        // A filter stays in the file when merging is switched off.
        let switch = if element.get("MERGE").is_empty() { "DYNAMIC_SCHEMA" } else { "MERGE" };
        Self {
            name: element.get("NODE_NAME").to_owned(),
            qualifier: element.get("FEATURE_TYPE_NAME_QUALIFIER").to_owned(),
            fan_out,
            columns: own.iter().map(column).collect(),
            exposed: exposed.iter().map(column).map(|own| own.name).collect(),
            geometries: geometries.split_whitespace().map(str::to_owned).collect(),
            geometry_name: named.map_or("", |named| named.get("NAME")).to_owned(),
            is_merging: !element.get("MERGE_FILTER").is_empty() && element.get(switch) == "true",
            is_dynamic: element.get("DYNAMIC_SCHEMA") == "true",
            options: dataset.others(options.collect()),
        }
    }

    /// The first column of this type, such as `x_coordinate`.
    pub fn column_of(&self, kind: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.base() == kind)
    }
}

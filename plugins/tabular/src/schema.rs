//! Turns what was found in a table into a layer, with a warning for whatever the user may not expect.

use std::sync::Arc;

use geoferry_plugin::{Attribute, DataType, Error, GeometryField, Layer, Mixed, Result};

use crate::typing::{self, Doubt, Typing};
use crate::{Decimal, Evidence, GeometryEvidence, GeometrySource, Headings, LON_LAT, Options, Spelling, Tally};

const MOST_COLUMNS_NAMED: usize = 5;

/// Turns a format's offsets into the positions that users know.
pub trait Places {
    /// Such as `line 7`.
    fn name(&self, offset: u64) -> Result<String>;

    /// The error with its position.
    fn locate(&self, error: Error, offset: u64) -> Error;
}

/// What a pass over all rows has found.
pub struct Findings<'a> {
    pub headings: &'a Headings,
    pub columns: &'a [Evidence],
    /// One for each of the headings' geometry sources.
    pub geometry: &'a [GeometryEvidence],
    pub options: &'a Options,
    pub places: &'a dyn Places,
}

/// The layer, and how to fill it.
pub struct Schema {
    pub layer: Arc<Layer>,
    /// For each attribute, its column in the file and, unless it is text, its spelling.
    pub columns: Vec<(usize, Option<Spelling>)>,
    /// For each column in the file, its decimal mark if that is known.
    pub marks: Vec<Option<Decimal>>,
    pub geometry: Option<GeometrySource>,
    pub warnings: Vec<String>,
}

impl Schema {
    pub fn new(found: &Findings<'_>, name: &str) -> Result<Self> {
        let mut planner = Planner { found, warnings: Vec::new() };
        let spellings = Spelling::candidates(found.options);
        let geometry = planner.choose_geometry();
        let in_degrees = match geometry {
            Some((GeometrySource::Points(points), _)) if points.is_lon_lat => vec![points.x, points.y],
            _ => Vec::new(),
        };
        let typings = typing::decide(found.columns, found.options, &in_degrees);
        let field = geometry.map(|(source, facts)| planner.geometry_field(source, facts, &typings)).transpose()?;

        let (mut attributes, mut columns, mut marks) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (evidence, name)) in found.columns.iter().zip(&found.headings.names).enumerate() {
            let side = if let Typing::Spelled(side) = typings[index] { Some(side) } else { None };
            let typed = side.map(|side| (evidence.readings[side].guess.attribute(name, Mixed::Text), spellings[side]));
            let numbers = typed.as_ref().filter(|(attribute, _)| attribute.data_type.is_numeric());
            marks.push(found.options.decimal.or(numbers.map(|(_, spelling)| spelling.decimal)));

            // WKT that cannot be read stays as text, so that it is not lost.
            let is_geometry =
                matches!(geometry, Some((GeometrySource::Wkt(wkt), facts)) if wkt == index && facts.bad_count == 0);
            if !is_geometry && (evidence.has_values || !found.headings.written[index].is_empty()) {
                let (attribute, spelling) =
                    typed.filter(|_| found.options.infers_type_of(name) && !evidence.is_declared_text).unzip();
                attributes.push(attribute.unwrap_or_else(|| Attribute::new(name, DataType::Utf8)));
                columns.push((index, spelling));
            }
        }
        planner.warn_of_names();
        planner.warn_of_types(&typings)?;
        Ok(Self {
            layer: Arc::new(Layer::new(name, attributes, field)),
            columns,
            marks,
            geometry: geometry.map(|(source, _)| source),
            warnings: planner.warnings,
        })
    }
}

struct Planner<'a> {
    found: &'a Findings<'a>,
    warnings: Vec<String>,
}

impl<'a> Planner<'a> {
    /// The first candidate that holds geometry, or else the first that is named for it and empty.
    fn choose_geometry(&mut self) -> Option<(GeometrySource, &'a GeometryEvidence)> {
        let (names, candidates) = (&self.found.headings.names, &self.found.headings.candidates);
        let all = || candidates.sources.iter().copied().zip(self.found.geometry);
        // An empty column called `shape` is no sign of geometry.
        let is_telling = |source: &GeometrySource| match source {
            GeometrySource::Wkt(column) => names[*column].to_lowercase().contains("wkt"),
            GeometrySource::Points(_) => true,
        };
        let chosen = all()
            .find(|(_, facts)| candidates.is_chosen || !facts.types.is_empty() || facts.has_bad_wkt)
            .or_else(|| all().find(|(source, facts)| is_telling(source) && facts.bad_count == 0));
        let unreadable = all().filter(|(source, _)| is_telling(source)).find_map(|(_, facts)| facts.first_bad.as_ref());
        if let (None, Some(bad)) = (chosen, unreadable) {
            self.warnings.push(format!(
                "the layer has no geometry: in column {:?}, {:?} {}, and no row is better",
                names[bad.column], bad.value.text, bad.reason
            ));
        } else if chosen.is_none() && candidates.has_rival_pairs {
            let warning = "the layer has no geometry, since several pairs of columns could be its coordinates; choose \
                           with -r X_COLUMN and -r Y_COLUMN";
            self.warnings.push(warning.to_owned());
        } else if let Some((GeometrySource::Points(points), _)) = chosen
            // So begins a file that was written with `GEOMETRY=xy`, whose other coordinates may be out of date.
            && matches!(&names[..], [x, y, ..] if x == "X" && y == "Y")
            && !candidates.is_chosen
            && points.x != 0
        {
            let (x, y) = (&names[points.x], &names[points.y]);
            self.warnings.push(format!(
                "the geometry comes from {x:?} and {y:?}; for the other pair give -r X_COLUMN=X -r Y_COLUMN=Y"
            ));
        }
        chosen
    }

    fn geometry_field(
        &mut self,
        source: GeometrySource,
        facts: &GeometryEvidence,
        typings: &[Typing<'_>],
    ) -> Result<GeometryField> {
        let Findings { headings: Headings { names, .. }, options, places, .. } = *self.found;
        let unmarked = source.columns().into_iter().find_map(|column| match (typings[column], &facts.ambiguous) {
            (Typing::Doubtful(Doubt::DecimalMark, value), _) => Some((column, value)),
            (Typing::Spelled(_), _) | (_, None) => None,
            (_, Some((column, value))) => Some((*column, value)),
        });
        if let Some((column, value)) = unmarked {
            let message = format!("the coordinate {:?} {}", value.text, advice(Doubt::DecimalMark));
            return Err(places.locate(Error::data(message).in_column(&names[column]), value.offset));
        }
        if let Some(bad) = &facts.first_bad {
            let (column, fault) = (&names[bad.column], format!("{:?} {}", bad.value.text, bad.reason));
            if !options.allow_bad_geometry {
                let message = format!(
                    "{fault}; correct it, or keep such rows ({}) without geometry with -r BAD_GEOMETRY=null",
                    facts.bad_count
                );
                return Err(places.locate(Error::data(message).in_column(column), bad.value.offset));
            }
            let tally = Tally { count: facts.bad_count, first: bad.value.offset };
            let what = format!("rows were left without geometry, as where {fault} in column {column:?}");
            self.warnings.extend(tally.warning(&what, places)?);
        }
        let crs = match (source, &facts.srids, facts.beyond_degrees) {
            (GeometrySource::Wkt(column), Some(srids), _) if !srids.is_empty() => {
                let message =
                    format!("a layer has one coordinate system, but SRIDs {} and {} occur", srids.start, srids.end);
                return Err(Error::data(message).in_column(&names[column]));
            }
            (GeometrySource::Wkt(_), srids, _) => srids.as_ref().map(|srids| format!("EPSG:{}", srids.start)),
            (GeometrySource::Points(points), ..) if !points.is_lon_lat => None,
            (_, _, None) => Some(LON_LAT.to_owned()),
            (_, _, Some(offset)) => {
                self.warnings.push(format!(
                    "the coordinates on {} cannot be longitude and latitude, so the coordinate system is unknown; \
                     name it with --from-crs, or if the columns are swapped give -r X_COLUMN and -r Y_COLUMN",
                    places.name(offset)?
                ));
                None
            }
        };
        Ok(GeometryField::new(crs).with_types(facts.types))
    }

    fn warn_of_names(&mut self) {
        let Headings { names, written, .. } = self.found.headings;
        let renamed = names.iter().zip(written).filter(|(new, old)| new != old && !old.is_empty());
        if let Some(list) = list(renamed.map(|(new, _)| new)) {
            self.warnings.push(format!("repeated column names were numbered: {list}"));
        }
    }

    fn warn_of_types(&mut self, typings: &[Typing<'_>]) -> Result<()> {
        let Findings { headings: Headings { names, .. }, options, .. } = *self.found;
        if let Some(listed) = &options.text_columns
            && options.infer_types
            && names.iter().all(|name| options.infers_type_of(name))
        {
            self.warnings.push(format!("no column is one of those that are to stay text: {listed}"));
        }
        for doubt in [Doubt::DecimalMark, Doubt::DateOrder, Doubt::Spelling, Doubt::Strays] {
            let columns = self.found.headings.names.iter().zip(self.found.columns).zip(typings);
            let mut columns = columns.filter_map(|((name, evidence), typing)| match typing {
                Typing::Doubtful(kind, example)
                    if *kind == doubt && !evidence.is_declared_text && self.found.options.infers_type_of(name) =>
                {
                    Some((name, example))
                }
                _ => None,
            });
            let Some((name, example)) = columns.next() else { continue };
            let others = list(columns.map(|(name, _)| name)).map(|list| format!(" (likewise {list})"));
            self.warnings.push(format!(
                "column {name:?} stays text{}: {:?} on {} {}",
                others.unwrap_or_default(),
                example.text,
                self.found.places.name(example.offset)?,
                advice(doubt)
            ));
        }
        Ok(())
    }
}

fn advice(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::DecimalMark => "does not show which mark is the decimal one; give -r DECIMAL=point or -r DECIMAL=comma",
        Doubt::DateOrder => "may have the day or the month first; give -r DATE_ORDER=DMY or -r DATE_ORDER=MDY",
        Doubt::Spelling => "may be a code, or has more digits than a number keeps",
        Doubt::Strays => "does not fit the type of the other values; if it means no value, name it with -r NULL_TEXT",
    }
}

fn list<'a>(mut names: impl Iterator<Item = &'a String>) -> Option<String> {
    let first: Vec<String> = names.by_ref().take(MOST_COLUMNS_NAMED).map(|name| format!("{name:?}")).collect();
    match names.count() {
        _ if first.is_empty() => None,
        0 => Some(first.join(", ")),
        more => Some(format!("{} and {more} more", first.join(", "))),
    }
}

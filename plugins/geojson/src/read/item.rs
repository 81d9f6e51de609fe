//! One feature, or one bare geometry, taken apart.

use super::geometry::{Geometry, kind_named};
use crate::json::{Fault, Json, Parsed, Token, TokenKind};

pub const ESRI_JSON: &str = "this is Esri JSON, not GeoJSON; export it as GeoJSON (f=geojson in a service's query)";
const TOPOJSON: &str = "this is TopoJSON, not GeoJSON; read it with --from TOPOJSON";
const PLAIN_JSON: &str = "this is plain JSON (which --from JSON reads), not GeoJSON";

/// The members of a feature and its geometry that are not data.
#[derive(Clone, Copy, Default)]
pub struct Extras {
    /// The value of the last `crs` member, which is the innermost's in any usual order.
    pub crs: Option<Token>,
    pub foreign_count: u64,
    pub first_foreign_name: Option<Token>,
}

impl Extras {
    /// Passes the value of a member that the caller has no use for.
    pub fn read_member(&mut self, json: &mut Json, key: Token) -> Parsed<()> {
        let value = json.value()?;
        if key.says(json.text, "crs") {
            self.crs = Some(value).filter(|value| value.kind != TokenKind::Null).or(self.crs);
        } else if !key.says(json.text, "bbox") {
            self.count_foreign(key);
        }
        Ok(())
    }

    pub fn count_foreign(&mut self, key: Token) {
        self.foreign_count += 1;
        self.first_foreign_name.get_or_insert(key);
    }
}

/// What an object turned out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    Feature,
    Geometry,
    /// It may be of any size, so it was not read, and the cursor is left inside it.
    Collection,
}

/// The object that was read last. It is reused, so that reading allocates nothing.
#[derive(Default)]
pub struct Item {
    pub id: Option<Token>,
    /// Names and values.
    pub properties: Vec<(Token, Token)>,
    pub geometry: Geometry,
    pub extras: Extras,
}

impl Item {
    fn clear(&mut self) {
        (self.id, self.extras) = (None, Extras::default());
        self.properties.clear();
        self.geometry.clear();
    }

    /// Reads the object that starts at the cursor.
    pub fn read(&mut self, json: &mut Json) -> Parsed<Found> {
        self.clear();
        if json.peek() != Some(b'{') {
            return Err(not_an_object(json));
        }
        let (text, start) = (json.text, json.at);
        let (mut is_feature, mut has_geometry, mut looks_like_esri) = (false, false, false);
        let mut more = json.enter(*b"{}", "a feature")?;
        while more {
            let key = json.key()?;
            if key.says(text, "type") {
                let name = json.value()?;
                if name.says(text, "Feature") {
                    is_feature = true;
                } else if is_feature {
                    self.extras.count_foreign(key);
                } else if name.says(text, "FeatureCollection") {
                    return Ok(Found::Collection);
                } else if kind_named(name, text).is_some() {
                    self.clear();
                    json.at = start;
                    return self.geometry.read(json, &mut self.extras).map(|()| Found::Geometry);
                } else {
                    return Err(unknown_type(name, text));
                }
            } else if key.says(text, "properties") {
                self.read_properties(json)?;
            } else if key.says(text, "geometry") {
                if std::mem::replace(&mut has_geometry, true) {
                    return Err(Fault::new(key.start, "this feature has \"geometry\" twice"));
                }
                self.geometry.read(json, &mut self.extras)?;
            } else if key.says(text, "id") && self.id.is_none() {
                self.id = Some(json.value()?);
            } else if key.says(text, "features") && !is_feature && !has_geometry {
                return Ok(Found::Collection);
            } else {
                looks_like_esri |= key.says(text, "attributes") || key.says(text, "spatialReference");
                self.extras.read_member(json, key)?;
            }
            more = json.more(b'}')?;
        }
        match (is_feature, looks_like_esri, has_geometry) {
            (false, true, _) => Err(Fault::new(start, ESRI_JSON)),
            (false, _, false) => Err(Fault::new(start, format!("{PLAIN_JSON}: this object has no \"type\""))),
            _ => Ok(Found::Feature),
        }
    }

    fn read_properties(&mut self, json: &mut Json) -> Parsed<()> {
        if json.peek() != Some(b'{') {
            let value = json.value()?;
            // PHP writes an empty object as an empty array.
            let is_empty_array = value.kind == TokenKind::Array && Json::new(json.text, value.start + 1).eat(b']');
            let is_none = is_empty_array || value.kind == TokenKind::Null;
            return is_none.then_some(()).ok_or_else(|| Fault::new(value.start, "\"properties\" must be an object"));
        }
        let mut more = json.enter(*b"{}", "an object")?;
        while more {
            self.properties.push((json.key()?, json.value()?));
            more = json.more(b'}')?;
        }
        Ok(())
    }
}

#[cold]
fn not_an_object(json: &mut Json) -> Fault {
    match json.peek() {
        Some(b'[' | b'"' | b'-' | b'0'..=b'9') => {
            Fault::new(json.at, format!("{PLAIN_JSON}: a feature, which is an object, should be here"))
        }
        Some(b'<') => Fault::new(json.at, "this is HTML or XML, not GeoJSON"),
        _ => json.unexpected("a GeoJSON object"),
    }
}

/// The fault that a `type` is none of GeoJSON's.
#[cold]
pub fn unknown_type(name: Token, text: &[u8]) -> Fault {
    if name.says(text, "Topology") {
        return Fault::new(name.start, TOPOJSON);
    }
    let spelled = String::from_utf8_lossy(name.raw(text));
    Fault::new(
        name.start,
        format!("the type {spelled:.60} is none of GeoJSON's: FeatureCollection, Feature or a geometry"),
    )
}

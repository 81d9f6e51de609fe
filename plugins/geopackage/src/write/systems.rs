//! The coordinate systems in `gpkg_spatial_ref_sys`, and those that are to be added.

use std::collections::HashMap;

use geoferry_plugin::{Context, CrsForm, Result};
use rusqlite::{Connection, params};

use super::core_tables::{self, WKT2_COLUMN};
use crate::sqlite::Queries;

const TABLE: &str = "gpkg_spatial_ref_sys";
const UNDEFINED: &str = "undefined";
const UNKNOWN_ID: i32 = -1;
/// Systems without an EPSG code are numbered from here, clear of those codes.
const FIRST_OWN_ID: i32 = 100_000;

struct System {
    id: i32,
    name: String,
    authority: String,
    code: i64,
    wkt1: String,
    wkt2: String,
}

#[derive(Default)]
pub struct Systems {
    all: Vec<System>,
    /// So many of them are in the file.
    saved: usize,
    /// The answers so far. Identifying a system is slow, and thousands of layers may share one.
    ids: HashMap<String, i32>,
}

impl Systems {
    pub fn load(connection: &Connection) -> Result<Self> {
        let all = connection.all(&format!("SELECT * FROM {TABLE}"), [], |row| {
            let text = |column| row.get(column).unwrap_or_else(|_| UNDEFINED.to_owned());
            Ok(System {
                id: row.get("srs_id")?,
                name: text("srs_name"),
                authority: text("organization"),
                code: row.get("organization_coordsys_id").unwrap_or(0),
                wkt1: text("definition"),
                wkt2: text(WKT2_COLUMN),
            })
        })?;
        Ok(Self { saved: all.len(), all, ids: HashMap::new() })
    }

    pub fn id_of(&mut self, crs: Option<&str>, context: &Context) -> Result<i32> {
        let Some(crs) = crs else { return Ok(UNKNOWN_ID) };
        let id = self.ids.get(crs).copied().map_or_else(|| self.find_or_add(crs, context), Ok)?;
        self.ids.insert(crs.to_owned(), id);
        Ok(id)
    }

    fn find_or_add(&mut self, crs: &str, context: &Context) -> Result<i32> {
        let listed = match context.crs_code(crs)? {
            // A GeoPackage has longitude first anyway, so OGC:CRS84 is EPSG:4326 there.
            Some((authority, _)) if authority != "EPSG" && context.crs_equal(crs, "EPSG:4326") => {
                Some(("EPSG".to_owned(), 4326))
            }
            listed => listed.and_then(|(authority, code)| Some((authority, code.parse::<i32>().ok()?))),
        };
        let has_code = |system: &&System| {
            listed.as_ref().is_some_and(|(authority, code)| {
                system.authority.eq_ignore_ascii_case(authority) && system.code == i64::from(*code)
            })
        };
        if let Some(system) = self.all.iter().find(has_code) {
            return Ok(system.id);
        }
        // Where a code is given, the definition must be the authority's own.
        let canonical = listed.as_ref().map(|(authority, code)| format!("{authority}:{code}"));
        let crs = canonical.as_deref().unwrap_or(crs);
        let wkt2 = context.crs_text(crs, CrsForm::Wkt2)?;
        let wkt1 = context.crs_text(crs, CrsForm::Wkt1Gdal).unwrap_or_else(|_| UNDEFINED.into());
        let is_same = |system: &&System| system.wkt2 == wkt2 || (system.wkt1 == wkt1 && wkt1 != UNDEFINED);
        if let Some(system) = self.all.iter().find(is_same).filter(|_| listed.is_none()) {
            return Ok(system.id);
        }
        let mut ids = listed.iter().map(|(_, code)| *code).chain(FIRST_OWN_ID..);
        let id = ids.find(|id| self.all.iter().all(|system| system.id != *id)).unwrap_or(i32::MAX);
        let (authority, code) = listed.unwrap_or(("NONE".into(), id));
        let name = context.crs_text(crs, CrsForm::Name)?;
        self.all.push(System { id, name, authority, code: code.into(), wkt1, wkt2 });
        Ok(id)
    }

    /// Adds the new systems to the file, with the WKT2 extension if WKT1 cannot express one of them.
    pub fn save(&mut self, connection: &Connection, context: &Context) -> Result<()> {
        let added = &self.all[std::mem::replace(&mut self.saved, self.all.len())..];
        let mut has_wkt2 = connection.has_column(TABLE, WKT2_COLUMN)?;
        if !has_wkt2 && added.iter().any(|system| system.wkt1 == UNDEFINED) {
            core_tables::add_wkt2_column(connection, &context.crs_text("EPSG:4326", CrsForm::Wkt2)?)?;
            has_wkt2 = true;
        }
        let columns = "srs_id, srs_name, organization, organization_coordsys_id, definition";
        for System { id, name, authority, code, wkt1, wkt2 } in added {
            let values = params![id, name, authority, code, wkt1, wkt2];
            if has_wkt2 {
                connection
                    .run(&format!("INSERT INTO {TABLE} ({columns}, {WKT2_COLUMN}) VALUES (?,?,?,?,?,?)"), values)?;
            } else {
                connection.run(&format!("INSERT INTO {TABLE} ({columns}) VALUES (?,?,?,?,?)"), &values[..5])?;
            }
        }
        Ok(())
    }
}

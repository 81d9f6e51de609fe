//! Makes one geometry of several, which become its parts.

use arrow_array::BinaryArray;
use arrow_array::builder::BinaryBuilder;
use geoferry_data::{Error, GeometryField, Result, Table};
use geoferry_geometry::{Cursor, Dimensions, GeometryType, Kind, TypeSet, WkbError, WkbWriter, with_dimensions};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ranges;
use crate::Keys;

const MULTIS: [Kind; 5] =
    [Kind::MultiPoint, Kind::MultiLineString, Kind::MultiPolygon, Kind::MultiCurve, Kind::MultiSurface];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Parts {
    /// A multi-point, multi-line or multi-polygon where all parts are of one kind, and otherwise a collection.
    #[default]
    Homogeneous,
    /// Always a collection, with a member for each geometry.
    Collection,
}

#[derive(Default)]
pub(super) struct Aggregates {
    /// The WKB of the group that has not ended.
    open: Keys,
    padded: u64,
}

impl Aggregates {
    pub fn push(
        &mut self,
        parts: Parts,
        members: &Table,
        ends: &[usize],
    ) -> Result<Option<(GeometryField, BinaryArray)>> {
        let Some(field) = &members.layer().geometry else { return Ok(None) };
        let (mut column, mut wkb) = (BinaryBuilder::new(), Vec::new());
        for (group, rows) in ranges(ends, members.rows()).enumerate() {
            rows.filter_map(|row| members.wkb(row)).for_each(|part| self.open.push(part));
            if group == ends.len() {
                break;
            }
            wkb.clear();
            self.padded += aggregated(&Vec::from_iter(self.open.iter()), parts, &mut wkb)?;
            self.open.clear();
            if i32::try_from(column.values_slice().len() + wkb.len()).is_err() {
                return Err(Error::data("an aggregate takes more than 2 GiB"));
            }
            column.append_option((!wkb.is_empty()).then_some(&wkb));
        }
        Ok(Some((field.clone().with_types(types_made_of(field.types, parts)), column.finish())))
    }

    pub fn warning(&self) -> Option<(String, u64)> {
        Some(("geometries were given a Z or M of 0, because others in their aggregate have one".into(), self.padded))
    }
}

/// Only from one multi type is it known what the aggregates are.
fn types_made_of(types: TypeSet, parts: Parts) -> TypeSet {
    let aggregate = |member: GeometryType| member.with_kind(kind_for(std::iter::once(member.kind), parts));
    let made = TypeSet::from_iter(types.iter().map(aggregate));
    if made.len() == 1 { made } else { TypeSet::EMPTY }
}

fn kind_for(kinds: impl Iterator<Item = Kind> + Clone, parts: Parts) -> Kind {
    let fits = |multi: Kind, kind: Kind| multi.can_hold(if MULTIS.contains(&kind) { kind.single() } else { kind });
    let multi =
        MULTIS.into_iter().find(|multi| parts == Parts::Homogeneous && kinds.clone().all(|kind| fits(*multi, kind)));
    multi.unwrap_or(Kind::GeometryCollection)
}

/// Appends the aggregate of the geometries, or nothing if there are none. Gives the number that were given a Z or M of 0.
pub fn aggregated(geometries: &[&[u8]], parts: Parts, out: &mut Vec<u8>) -> Result<u64> {
    write_aggregate(geometries, parts, out).map_err(Error::data)
}

fn write_aggregate(geometries: &[&[u8]], parts: Parts, out: &mut Vec<u8>) -> Result<u64, WkbError> {
    if geometries.is_empty() {
        return Ok(0);
    }
    let types = geometries.iter().map(|wkb| GeometryType::of(wkb)).collect::<Result<Vec<_>, _>>()?;
    let dimensions = types.iter().fold(Dimensions::XY, |all, one| all.union(one.dimensions));
    let kind = kind_for(types.iter().map(|one| one.kind), parts);
    let mut writer = WkbWriter::new(out);
    writer.header(GeometryType::new(kind, dimensions));
    let (slot, mut count, mut padded_count, mut padded) = (writer.reserve_count(), 0, 0, Vec::new());
    for (mut wkb, own) in geometries.iter().copied().zip(types) {
        if own.dimensions != dimensions {
            padded.clear();
            with_dimensions(wkb, dimensions, 0.0, &mut padded)?;
            padded_count += 1;
            wkb = &padded;
        }
        let mut cursor = Cursor::new(wkb);
        let gives_its_members = kind != Kind::GeometryCollection && MULTIS.contains(&own.kind);
        count += if gives_its_members { cursor.header().and_then(|_| cursor.count())? } else { 1 };
        writer.raw(&wkb[cursor.position()..]);
    }
    writer.set_count(slot, count);
    Ok(padded_count)
}

//! Draws any number of features in one pass, in bounded memory.
//!
//! Few vertices are kept as they are. Many go onto a grid, which grows coarser as the extent grows.

mod grid;
mod picture;
mod shapes;
mod svg;

use geoferry_data::Table;
use geoferry_formats::parse_crs;
use geoferry_geometry::{Envelope, envelope};

use self::grid::Grid;
use self::shapes::{Form, Shapes};

/// Further layers share one more colour.
const COLOURS: usize = 9;
const MOST_PANELS: usize = 4;
const MOST_VERTICES: usize = 30_000;
/// Beyond this, sums and products of coordinates could overflow.
const FARTHEST: f64 = 1e100;
/// Comparing coordinate systems is slow, so the answers for so many definitions are kept.
const MOST_DEFINITIONS: usize = 64;

pub(crate) const STYLE: &str = include_str!("map/map.css");

/// A picture of layers, with a panel for each coordinate system.
#[derive(Default)]
pub struct Map {
    legend: Vec<LegendEntry>,
    panels: Vec<Panel>,
    panel_of_crs: Vec<(Option<String>, Option<usize>)>,
    /// Features whose coordinates are not finite, or whose coordinate system is one too many.
    not_drawn: u64,
}

struct LegendEntry {
    name: String,
    features: u64,
    /// Of its forms, that of the most dimensions.
    form: Form,
}

struct Panel {
    crs: Option<String>,
    extent: Envelope,
    /// Once there is a grid, only the feature that is being drawn.
    shapes: Shapes,
    grid: Option<Grid>,
}

impl Map {
    /// Draws the table's features in the colour of the layer with this name.
    pub fn add(&mut self, layer: &str, table: &Table) {
        let mut geometries = (0..table.rows()).filter_map(|row| table.wkb(row)).peekable();
        if geometries.peek().is_none() {
            return;
        }
        let Some(panel) = self.panel_for(table.layer().crs()) else {
            self.not_drawn += geometries.count() as u64;
            return;
        };
        let colour = self.colour_for(layer);
        let is_near = |at: &Envelope| [at.min_x, at.min_y, at.max_x, at.max_y].iter().all(|edge| edge.abs() < FARTHEST);
        for wkb in geometries {
            let form = match envelope(wkb) {
                Ok(None) => continue,
                Ok(Some(extent)) if is_near(&extent) => self.panels[panel].draw(wkb, &extent, colour as u8),
                _ => None,
            };
            let entry = &mut self.legend[colour];
            match form {
                Some(form) => (entry.features, entry.form) = (entry.features + 1, entry.form.min(form)),
                None => self.not_drawn += 1,
            }
        }
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.not_drawn == 0 && self.legend.iter().all(|entry| entry.features == 0)
    }

    fn colour_for(&mut self, layer: &str) -> usize {
        let known = self.legend.iter().position(|entry| entry.name == layer);
        let colour = known.unwrap_or(self.legend.len().min(COLOURS));
        if colour == self.legend.len() {
            let name = if colour == COLOURS { "other layers" } else { layer };
            self.legend.push(LegendEntry { name: name.to_owned(), features: 0, form: Form::Point });
        }
        colour
    }

    fn panel_for(&mut self, crs: Option<&str>) -> Option<usize> {
        if let Some((_, panel)) = self.panel_of_crs.iter().find(|(known, _)| known.as_deref() == crs) {
            return *panel;
        }
        let parsed = |definition: Option<&str>| parse_crs(definition?).ok();
        let own = parsed(crs);
        let is_alike = |panel: &Panel| {
            let theirs = panel.crs.as_deref();
            theirs == crs || own.as_ref().zip(parsed(theirs)).is_some_and(|(own, theirs)| own.is_equivalent(&theirs))
        };
        let (mut panel, crs) = (self.panels.iter().position(is_alike), crs.map(str::to_owned));
        if panel.is_none() && self.panels.len() < MOST_PANELS {
            panel = Some(self.panels.len());
            self.panels.push(Panel {
                crs: crs.clone(),
                extent: Envelope::EMPTY,
                shapes: Shapes::default(),
                grid: None,
            });
        }
        if self.panel_of_crs.len() < MOST_DEFINITIONS {
            self.panel_of_crs.push((crs, panel));
        }
        panel
    }
}

impl Panel {
    /// Gives the form of the part that has the most dimensions.
    fn draw(&mut self, wkb: &[u8], extent: &Envelope, colour: u8) -> Option<Form> {
        let form = self.shapes.add(wkb, colour)?;
        self.extent = self.extent.union(extent);
        if self.grid.is_some() || self.shapes.vertices() > MOST_VERTICES {
            let grid = self.grid.get_or_insert_with(|| Grid::over(&self.extent));
            grid.cover(&self.extent);
            self.shapes.iter().for_each(|shape| grid.draw(&shape));
            self.shapes.clear();
        }
        Some(form)
    }
}

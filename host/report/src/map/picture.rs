//! The paths of one panel.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use geoferry_geometry::Envelope;
use maud::{Markup, html};

use super::grid::{Grid, Ink, Run};
use super::shapes::{Form, Shape, Shapes, Vertex};

/// Paths are in whole fractions of a pixel, which are short to write.
const STEPS_A_PIXEL: f64 = 4.0;
/// At about seven bytes each.
const MOST_RUNS: usize = 60_000;
const THINNEST_POINT: f64 = 1.5;

/// Takes coordinates to pixels.
pub struct View {
    centre: Vertex,
    /// Pixels to a unit, across and down.
    scale: [f64; 2],
    size: [f64; 2],
}

impl View {
    /// `squeeze` is the length of a unit of x in units of y. The height is no more than the extent needs.
    pub fn fitting(extent: &Envelope, squeeze: f64, [width, tallest]: [f64; 2], margin: f64) -> Self {
        let (across, up) = ((extent.max_x - extent.min_x) * squeeze, extent.max_y - extent.min_y);
        let scale = ((width - 2.0 * margin) / across).min((tallest - 2.0 * margin) / up);
        // A lone point has no scale.
        let scale = if scale.is_finite() { scale } else { 1.0 };
        let height = (up * scale + 2.0 * margin).max(tallest / 3.0).round();
        let centre = [extent.min_x.midpoint(extent.max_x), extent.min_y.midpoint(extent.max_y)];
        Self { centre, scale: [scale * squeeze, -scale], size: [width, height] }
    }

    pub fn height(&self) -> f64 {
        self.size[1]
    }

    fn pixel(&self, vertex: Vertex) -> Vertex {
        [0, 1].map(|axis| (vertex[axis] - self.centre[axis]) * self.scale[axis] + self.size[axis] / 2.0)
    }

    fn step(&self, vertex: Vertex) -> [i32; 2] {
        self.pixel(vertex).map(|pixels| (pixels * STEPS_A_PIXEL).round() as i32)
    }
}

pub fn class_of(form: Form, colour: u8) -> String {
    format!("{} c{colour}", ["area", "line", "point"][form as usize])
}

pub fn of_shapes(shapes: &Shapes, view: &View) -> Markup {
    let mut groups = BTreeMap::<(Form, u8), Vec<String>>::new();
    let (mut dots, mut points) = (HashSet::new(), 0);
    for shape in shapes.iter() {
        let (path, group) = (path_of(&shape, view), groups.entry((shape.form, shape.colour)).or_default());
        if shape.form == Form::Point {
            points += 1;
            if !dots.insert((shape.colour, path.clone())) {
                continue;
            }
        }
        match group.last_mut() {
            // Two polygons in one path would make a hole where they overlap.
            Some(last) if shape.form != Form::Area => *last += &path,
            _ => group.push(path),
        }
    }
    let dot_size = (60.0 / f64::from(points).sqrt()).clamp(2.5, 8.0);
    let width = |form| [0.8, 1.5, dot_size][form as usize] * STEPS_A_PIXEL;
    html! {
        g.shapes transform={ "scale(" (1.0 / STEPS_A_PIXEL) ")" } {
            @for ((form, colour), paths) in groups {
                g class=(class_of(form, colour)) stroke-width=(width(form).round()) {
                    @for path in paths { path d=(path) {} }
                }
            }
        }
    }
}

fn path_of(shape: &Shape<'_>, view: &View) -> String {
    let mut text = String::new();
    for path in shape.paths() {
        let mut last = view.step(path[0]);
        // A step of no length leaves a dot where all of a shape is within one.
        let _ = write!(text, "M{} {}l0 0", last[0], last[1]);
        for next in path.iter().map(|vertex| view.step(*vertex)) {
            if next != last {
                let _ = write!(text, " {} {}", next[0] - last[0], next[1] - last[1]);
                last = next;
            }
        }
    }
    text
}

pub fn of_grid(grid: &Grid, view: &View) -> Markup {
    let runs = Vec::from_iter(grid.runs().take(MOST_RUNS + 1));
    let Some(first) = runs.first() else { return html! {} };
    if runs.len() > MOST_RUNS {
        return of_grid(&grid.coarser(1), view);
    }
    // Each path with where its pen is, in cells from the first run.
    let mut paths = BTreeMap::<Ink, (String, [i64; 2])>::new();
    for Run { ink, column, row, length } in &runs {
        let (path, pen) = paths.entry(*ink).or_insert_with(|| ("M0 0".to_owned(), [first.column, first.row]));
        let _ = write!(path, "m{} {}h{length}", column - pen[0], row - pen[1]);
        *pen = [column + length, *row];
    }
    let size = grid.cell_size;
    let [x, y] = view.pixel([first.column as f64 * size, (first.row as f64 + 0.5) * size]);
    let [across, down] = view.scale.map(|scale| scale * size);
    // Cells can be smaller than a pixel, and then a lone one would vanish.
    let width = |form| if form == Form::Point { (THINNEST_POINT / across).max(1.0) } else { 1.0 };
    html! {
        g.cells transform=(format!("matrix({across:e} 0 0 {down:e} {x:.2} {y:.2})")) {
            @for (ink, (path, _)) in paths {
                @let width = format!("{:.2}", width(ink.form()));
                path class=(class_of(ink.form(), ink.colour())) stroke-width=(width) d=(path) {}
            }
        }
    }
}

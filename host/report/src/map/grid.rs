//! Square cells whose size is a power of two, so that four of them make one of the next size.

use std::ops::RangeInclusive;

use geoferry_geometry::Envelope;

use super::shapes::{Form, Shape, Vertex};

/// Cells are stored modulo this, so the extent can grow to any side without moving them.
const SIDE: i64 = 1024;
/// Of the farthest coordinate. Smaller cells could not be numbered exactly.
const SMALLEST_SHARE: f64 = 1e-12;

/// What is drawn in a cell. The greater covers the lesser, and 0 is nothing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ink(u8);

impl Ink {
    /// `Form::Area` is the inside of a polygon, whose outline is a line.
    fn new(form: Form, colour: u8) -> Self {
        Self((form as u8 + 1) << 4 | colour)
    }

    pub fn form(self) -> Form {
        [Form::Area, Form::Line, Form::Point][usize::from(self.0 >> 4) - 1]
    }

    pub fn colour(self) -> u8 {
        self.0 & 15
    }
}

/// Cells of one ink, side by side.
pub struct Run {
    pub ink: Ink,
    pub column: i64,
    pub row: i64,
    pub length: i64,
}

pub struct Grid {
    pub cell_size: f64,
    extent: Envelope,
    cells: Vec<u8>,
    /// Of a polygon's edges with the middle of rows. It is kept for its allocation.
    crossings: Vec<(i64, f64)>,
}

impl Grid {
    pub fn over(extent: &Envelope) -> Self {
        Self::new(extent, Self::least_cell_size(extent).log2().ceil().exp2())
    }

    fn new(extent: &Envelope, cell_size: f64) -> Self {
        Self { cell_size, extent: *extent, cells: vec![0; (SIDE * SIDE) as usize], crossings: Vec::new() }
    }

    fn least_cell_size(&Envelope { min_x, min_y, max_x, max_y }: &Envelope) -> f64 {
        let farthest = [min_x, min_y, max_x, max_y].into_iter().map(f64::abs).fold(SMALLEST_SHARE, f64::max);
        // An extent need not start or end at the edge of a cell.
        ((max_x - min_x).max(max_y - min_y) / (SIDE - 2) as f64).max(farthest * SMALLEST_SHARE)
    }

    /// Makes room for an extent that holds the one so far.
    pub fn cover(&mut self, extent: &Envelope) {
        if *extent == self.extent {
            return;
        }
        let least = Self::least_cell_size(extent);
        if least > self.cell_size {
            *self = self.coarser((least / self.cell_size).log2().ceil().max(1.0) as u32);
        }
        self.extent = *extent;
    }

    /// The same picture in cells that are twice as wide, so many times over.
    pub fn coarser(&self, doublings: u32) -> Self {
        let mut coarser = Self::new(&self.extent, self.cell_size * f64::from(doublings).exp2());
        let shift = doublings.min(i64::BITS - 1);
        for Run { ink, column, row, length } in self.runs() {
            coarser.paint(row >> shift, column >> shift..=(column + length - 1) >> shift, ink);
        }
        coarser
    }

    pub fn runs(&self) -> impl Iterator<Item = Run> {
        let Envelope { min_x, min_y, max_x, max_y } = self.extent;
        let (first, last) = (self.index(min_x), self.index(max_x));
        (self.index(min_y)..=self.index(max_y)).flat_map(move |row| {
            let cells = Vec::from_iter((first..=last).map(|column| self.cells[place(row, column)]));
            let (mut runs, mut column) = (Vec::new(), first);
            for alike in cells.chunk_by(u8::eq) {
                let length = alike.len() as i64;
                runs.extend((alike[0] != 0).then_some(Run { ink: Ink(alike[0]), column, row, length }));
                column += length;
            }
            runs
        })
    }

    /// The shape must be within the extent.
    pub fn draw(&mut self, shape: &Shape<'_>) {
        let ink = Ink::new(shape.form.max(Form::Line), shape.colour);
        let per_unit = self.cell_size.recip();
        let in_cells = |[x, y]: Vertex| [x * per_unit, y * per_unit];
        for path in shape.paths() {
            let mut from = in_cells(path[0]);
            self.dot(from, ink);
            let closing = path.first().filter(|_| shape.form == Form::Area);
            for to in path[1..].iter().chain(closing).map(|vertex| in_cells(*vertex)) {
                self.line(from, to, ink);
                if shape.form == Form::Area {
                    self.note_crossings(from, to);
                }
                from = to;
            }
        }
        let mut crossings = std::mem::take(&mut self.crossings);
        crossings.sort_unstable_by(|one, other| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1)));
        for [(row, enters), (_, leaves)] in crossings.as_chunks().0 {
            self.paint(*row, floor(*enters)..=floor(*leaves), Ink::new(Form::Area, shape.colour));
        }
        crossings.clear();
        self.crossings = crossings;
    }

    fn index(&self, ordinate: f64) -> i64 {
        floor(ordinate / self.cell_size)
    }

    fn dot(&mut self, [x, y]: Vertex, ink: Ink) {
        let cell = &mut self.cells[place(floor(y), floor(x))];
        *cell = ink.0.max(*cell);
    }

    fn line(&mut self, from: Vertex, to: Vertex, ink: Ink) {
        let (across, up) = (to[0] - from[0], to[1] - from[1]);
        let steps = across.abs().max(up.abs()) as i64 + 1;
        for share in (1..steps).map(|step| step as f64 / steps as f64) {
            self.dot([from[0] + across * share, from[1] + up * share], ink);
        }
        self.dot(to, ink);
    }

    fn note_crossings(&mut self, from: Vertex, to: Vertex) {
        let rows = floor(from[1].min(to[1]) + 0.5)..floor(from[1].max(to[1]) + 0.5);
        let share = |row: i64| ((row as f64 + 0.5 - from[1]) / (to[1] - from[1])).clamp(0.0, 1.0);
        self.crossings.extend(rows.map(|row| (row, from[0] + (to[0] - from[0]) * share(row))));
    }

    fn paint(&mut self, row: i64, columns: RangeInclusive<i64>, ink: Ink) {
        let cells = &mut self.cells[place(row, 0)..][..SIDE as usize];
        let (wrapped, ahead) = cells.split_at_mut(place(0, *columns.start()));
        let length = (columns.end() - columns.start() + 1) as usize;
        let (behind, straight) = (length.saturating_sub(ahead.len()).min(wrapped.len()), length.min(ahead.len()));
        for part in [&mut ahead[..straight], &mut wrapped[..behind]] {
            part.iter_mut().for_each(|cell| *cell = ink.0.max(*cell));
        }
    }
}

fn place(row: i64, column: i64) -> usize {
    (row.rem_euclid(SIDE) * SIDE + column.rem_euclid(SIDE)) as usize
}

fn floor(number: f64) -> i64 {
    number.floor() as i64
}

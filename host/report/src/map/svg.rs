//! Puts the panels and the legend together.

use geoferry_formats::parse_crs;
use geoferry_geometry::Envelope;
use maud::{Markup, PreEscaped, html};

use super::picture::{self, View, class_of};
use super::shapes::Form;
use super::{LegendEntry, Map, Panel, STYLE};
use crate::text::{columns, count, features, in_full, shortened};

const FILE_SIZE: [f64; 2] = [960.0, 720.0];
const MARGIN: f64 = 16.0;
const LINE: f64 = 20.0;
const CHARACTER: f64 = 7.3;
/// Near a pole the true ratio would leave no width.
const NARROWEST_DEGREE: f64 = 0.1;

impl Map {
    /// An SVG file.
    pub fn svg(&self, title: &str) -> String {
        let (content, [width, height]) = self.content(FILE_SIZE);
        let svg = html! {
            svg.map xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) } {
                title { (in_full(title)) }
                style { (PreEscaped(STYLE)) }
                (content)
            }
        };
        svg.into_string() + "\n"
    }

    /// For a page that has [`STYLE`]. No panel is larger than `size`.
    pub(crate) fn inline(&self, title: &str, size: [f64; 2]) -> Markup {
        let (content, [width, height]) = self.content(size);
        html! { svg.map role="img" aria-label=(in_full(title)) viewBox={ "0 0 " (width) " " (height) } { (content) } }
    }

    fn content(&self, size @ [width, _]: [f64; 2]) -> (Markup, [f64; 2]) {
        let mut blocks = Vec::from_iter(self.panels.iter().filter_map(|panel| panel.drawn(size)));
        let remark = |text: &str| (html! { text.remark x=(MARGIN) y=(LINE) { (text) } }, LINE + 4.0);
        if blocks.is_empty() {
            blocks.push(remark("There is no geometry to draw."));
        }
        blocks.push(self.legend(width));
        if self.not_drawn > 0 {
            blocks.push(remark(&format!("Not drawn: {}", features(self.not_drawn))));
        }
        let top_of = |block: usize| blocks[..block].iter().fold(0.0, |top, (_, height)| top + height);
        let height = top_of(blocks.len()) + MARGIN / 2.0;
        let content = html! {
            rect.paper width=(width) height=(height) {}
            @for (index, (block, _)) in blocks.iter().enumerate() {
                g transform={ "translate(0 " (top_of(index)) ")" } { (block) }
            }
        };
        (content, [width, height])
    }

    fn legend(&self, width: f64) -> (Markup, f64) {
        let (mut x, mut y, mut entries) = (MARGIN, LINE, Vec::new());
        for (colour, LegendEntry { name, features, form }) in self.legend.iter().enumerate() {
            let (name, features) = (shortened(name, 28), count(*features));
            let length = 40.0 + ((columns(&name) + columns(&features)) * CHARACTER).round();
            if x > MARGIN && x + length > width {
                (x, y) = (MARGIN, y + LINE);
            }
            let (symbol, thickness) = match form {
                Form::Area => ("M0 -10h12v11h-12z", 1),
                Form::Line => ("M0 -4h12", 2),
                Form::Point => ("M6 -4h0", 8),
            };
            entries.push(html! {
                g.legend transform={ "translate(" (x) " " (y) ")" } {
                    path class=(class_of(*form, colour as u8)) stroke-width=(thickness) d=(symbol) {}
                    text x="18" { (name) " " tspan.remark { (features) } }
                }
            });
            x += length;
        }
        (html! { @for entry in &entries { (entry) } }, if entries.is_empty() { 0.0 } else { y + 4.0 })
    }
}

impl Panel {
    /// With its height.
    fn drawn(&self, size: [f64; 2]) -> Option<(Markup, f64)> {
        if self.extent.is_empty() {
            return None;
        }
        let crs = self.crs.as_deref().and_then(|definition| parse_crs(definition).ok());
        let is_geographic = crs.as_ref().is_some_and(|crs| crs.is_geographic());
        let latitude = self.extent.min_y.midpoint(self.extent.max_y);
        let squeeze = if is_geographic { latitude.to_radians().cos().max(NARROWEST_DEGREE) } else { 1.0 };
        let view = View::fitting(&self.extent, squeeze, size, MARGIN);
        let name = crs.map_or("unknown CRS".into(), |crs| shortened(&crs.name(), 60));
        let markup = html! {
            rect.ground width=(size[0]) height=(view.height()) {}
            @match &self.grid {
                Some(grid) => (picture::of_grid(grid, &view)),
                None => (picture::of_shapes(&self.shapes, &view)),
            }
            text.remark.crs x=(MARGIN) y=(view.height() + LINE) { (name) }
            text.remark.extent x=(MARGIN) y=(view.height() + LINE + 16.0) { (corners(&self.extent)) }
        };
        Some((markup, view.height() + 2.0 * LINE + 4.0))
    }
}

/// With decimals enough to tell a thousandth of the extent.
fn corners(&Envelope { min_x, min_y, max_x, max_y }: &Envelope) -> String {
    let decimals = (3.0 - (max_x - min_x).max(max_y - min_y).log10().floor()).clamp(0.0, 6.0) as usize;
    let [min_x, min_y, max_x, max_y] = [min_x, min_y, max_x, max_y]
        .map(|edge| if edge.abs() < 1e12 { format!("{edge:.decimals$}") } else { format!("{edge:.2e}") });
    format!("{min_x}, {min_y} to {max_x}, {max_y}")
}

//! FME's language: text with `@Functions`, the arithmetic of `@Evaluate`, the Tester's comparisons, and conditionals.

mod call;
mod choice;
mod clause;
mod expression;
mod functions;
mod invocation;
mod on_demand;
mod operand;
mod ordering;
mod parse;
mod pattern;
mod settings;
mod substitute;
mod test_operator;
mod text_column;
mod time;

pub use choice::choose;
pub use clause::Clause;
pub use expression::{Expression, Test};
pub use functions::function_reference;
pub use functions::geometry::{fme_geometry, fme_type, geometry_names};
pub use invocation::Invocation;
pub use on_demand::{as_number, as_text, is_blank, push_as, text_in};
pub use operand::Operand;
pub use text_column::TextColumn;
pub use time::{DateFormat, Interval, Moment, NANOS_A_SECOND, Purpose, Unit};

/// The one of `known` that `name` may be a slip for.
fn closest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |known: &str| strsim::jaro_winkler(&known.to_lowercase(), &name.to_lowercase());
    let best = known.map(|known| (likeness(known), known)).max_by(|left, right| left.0.total_cmp(&right.0));
    best.filter(|(likeness, _)| *likeness > 0.8).map(|(_, known)| known)
}

//! A transformer with its settings, whatever its type.

use std::sync::Arc;

use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression, as_text};

use crate::{Context, Graph, Needs, OnParts, Outlet, Pace, State, Stateful, Stateless, Transformer};

pub(crate) type Apply = Arc<dyn Fn(Table, &mut Outlet<'_>, &Context) -> Result<()> + Send + Sync>;
pub(crate) type Start = Box<dyn Fn(&Context) -> Result<Box<dyn State>> + Send + Sync>;
type AskOnParts = Box<dyn Fn(&Context) -> Result<OnParts> + Send + Sync>;
type Needing = Box<dyn Fn(&[bool]) -> Option<Needs> + Send + Sync>;

pub(crate) enum Work {
    Stateless(Apply),
    Stateful(Start),
    /// Hands its tables to the loop around the graph.
    Exit(usize),
}

/// Something of the job's that several nodes may use, such as a variable.
pub(crate) struct Shared {
    kind: &'static str,
    /// `None` may be any.
    name: Option<String>,
    is_changed: bool,
}

impl Shared {
    fn new(kind: &'static str, name: &Expression, is_changed: bool) -> Self {
        Self { kind, name: name.constant().map(|name| as_text(name).into_owned()), is_changed }
    }

    /// Whether it matters which of the two uses comes first.
    pub fn clashes_with(&self, other: &Self) -> bool {
        let may_be_same = self.name.is_none() || other.name.is_none() || self.name == other.name;
        self.kind == other.kind && may_be_same && (self.is_changed || other.is_changed)
    }
}

pub struct Plan {
    pub type_name: String,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub pace: Pace,
    /// The graph inside a loop.
    pub body: Option<Arc<Graph>>,
    pub(crate) is_steady: bool,
    /// The tables that it sends for one that came must be merged, to be in the order of that one's rows.
    pub(crate) sends_in_parts: bool,
    pub(crate) attributes: Vec<AttributePath>,
    pub(crate) needs: Needing,
    pub(crate) shared: Option<Shared>,
    pub(crate) on_parts: AskOnParts,
    pub(crate) work: Work,
    /// What a stateless transformer does when the job has ended well.
    pub(crate) ending: Option<Box<dyn Fn() -> Result<()> + Send + Sync>>,
}

impl Plan {
    pub fn stateless<T: Stateless>(transformer: T) -> Self {
        let transformer = Arc::new(transformer);
        let shared = transformer.clone();
        let apply: Apply = Arc::new(move |table, out, context| shared.apply(table, out, context));
        let plan = Self::of(&transformer, Pace::Streaming, Work::Stateless(apply));
        Self { ending: Some(Box::new(move || transformer.finish())), ..plan }
    }

    pub fn stateful<T: Stateful>(transformer: T) -> Self {
        let transformer = Arc::new(transformer);
        let shared = transformer.clone();
        let start: Start = Box::new(move |context| shared.clone().start(context));
        let plan = Self::of(&transformer, transformer.pace(), Work::Stateful(start));
        Self { on_parts: Box::new(move |context| transformer.clone().on_parts(context)), ..plan }
    }

    /// Passes features on unchanged, as a port of a custom transformer does.
    pub fn junction(port: &str) -> Self {
        let work = Work::Stateless(Arc::new(|table, out, _| out.send(0, table)));
        Self { is_steady: true, ..Self::new("Port", vec![port.into()], vec![port.into()], Pace::Streaming, work) }
    }

    /// Where features leave the body of a loop. `index` is that of an output, or one more for the way back.
    pub fn exit(port: &str, index: usize) -> Self {
        Self::new("Port", vec![port.into()], Vec::new(), Pace::Streaming, Work::Exit(index))
    }

    fn of<T: Transformer>(transformer: &Arc<T>, pace: Pace, work: Work) -> Self {
        let shared = transformer.clone();
        Self {
            needs: Box::new(move |is_linked| shared.needs(is_linked)),
            is_steady: transformer.is_steady(),
            shared: transformer.shares().map(|(kind, name)| Shared::new(kind, name, T::CHANGES_WHAT_IT_SHARES)),
            sends_in_parts: T::SENDS_IN_PARTS,
            attributes: transformer.attributes().into_iter().cloned().collect(),
            ..Self::new(T::NAME, transformer.inputs(), transformer.outputs(), pace, work)
        }
    }

    pub(crate) fn new(type_name: &str, inputs: Vec<String>, outputs: Vec<String>, pace: Pace, work: Work) -> Self {
        let has_state = matches!(work, Work::Stateful(_));
        Self {
            type_name: type_name.to_owned(),
            inputs,
            outputs,
            pace,
            body: None,
            is_steady: false,
            sends_in_parts: false,
            attributes: Vec::new(),
            needs: Box::new(|_| None),
            shared: None,
            on_parts: Box::new(move |_| Ok(if has_state { OnParts::NEEDS_ALL } else { OnParts::Works })),
            work,
            ending: None,
        }
    }
}

//! A body without loops that runs afresh for each group of features.

use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_tables::Grouping;

use super::Body;
use crate::plan::{Start, Work};
use crate::run::{Run, Threads};
use crate::{Context, Outlet, Pace, Plan, State};

impl Plan {
    pub fn grouped(type_name: &str, body: Body, group_by: Vec<AttributePath>) -> Self {
        let (shared, attributes) = (body.clone(), group_by.clone());
        let start: Start = Box::new(move |context| {
            let grouping = Grouping::new(&context.session, &context.memory, &group_by, shared.inputs.len());
            Ok(Box::new(Grouped { body: shared.clone(), context: context.clone(), grouping }))
        });
        let plan = Self::new(type_name, body.input_names(), body.outputs, Pace::Blocking, Work::Stateful(start));
        Self { body: Some(body.graph), attributes, ..plan }
    }
}

struct Grouped {
    body: Body,
    context: Context,
    grouping: Grouping,
}

impl State for Grouped {
    fn accept(&mut self, input: usize, table: Table, _: &mut Outlet<'_>) -> Result<()> {
        self.grouping.push(input, table)
    }

    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        let Self { body, context, grouping } = *self;
        grouping.for_each(|group| {
            let mut run = Run::start(&body.graph, &context.environment, Threads::Pool)?;
            let exit = &mut |exit, table| out.send(exit, table);
            for (input, (_, entry)) in body.inputs.iter().enumerate() {
                group.tables(input).try_for_each(|table| run.feed(*entry, table?, exit))?;
            }
            run.finish(exit)
        })
    }
}

mod copies;
mod sources;

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use geoferry_data::{Error, Result, Table};
use geoferry_expr::{AttributePath, Expression, as_text};
use geoferry_formats::RowOrigin;
use geoferry_graph::{Context, Located, OnParts, Outlet, Pace, Paths, State, Stateful, Transformer};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::copies::Copies;
use crate::identity;

/// Copies or moves the files that features name into a folder, as FME's File Copy writer does.
///
/// Like all output, the copies are visible only once the job has succeeded, and the files that are moved go only then.
/// The folders that they were in stay, and a folder without files is not copied.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FileCopier {
    /// A file, a pattern, or a folder whose files are meant.
    source: Located<Expression>,
    /// Where the copies go.
    folder: Located,
    /// A folder within that one.
    subfolder: Option<Expression>,
    /// Another name for the copy, where the source is one file and this has a value.
    name: Option<Expression>,
    /// Removes each file once its copy is in place.
    #[serde(default, rename = "move")]
    moves: bool,
    /// Leaves out the subfolders of a source that is a folder.
    #[serde(default)]
    skip_subfolders: bool,
    /// Puts the files of a source that is a folder into a folder of its name.
    #[serde(default)]
    keep_folder_name: bool,
    /// What to do where a file of the copy's name is there, or is an earlier copy.
    #[serde(default)]
    if_exists: IfExists,
    /// Goes on, with a warning, where the source is empty or there is no such file.
    #[serde(default)]
    skip_absent: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum IfExists {
    #[default]
    Fail,
    Replace,
    Skip,
}

impl Transformer for FileCopier {
    const NAME: &str = "FileCopier";
    const OUTPUTS: &[&str] = &[];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.subfolder.iter().chain([&self.source.0]).flat_map(Expression::attributes).collect()
    }
}

impl Stateful for FileCopier {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn on_parts(self: Arc<Self>, _: &Context) -> Result<OnParts> {
        Ok(OnParts::HAS_EFFECTS)
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        if self.folder.0.is_empty() || self.folder.0.contains("://") {
            return Err(Error::data("the setting folder must name a folder"));
        }
        let folder = context.locate(&self.folder.0)?;
        if context
            .delivery_folder
            .as_ref()
            .is_some_and(|own| self.moves || !identity(&folder).starts_with(identity(own)))
        {
            return Err(Error::data(
                "an upload is applied in one transaction, so files can only be copied into OUTPUT_FOLDER",
            ));
        }
        let within = Paths { folder, map: Vec::new(), as_on_windows: context.paths.as_on_windows };
        let copies = Copies::new(context, self.if_exists, self.moves);
        Ok(Box::new(Copying { settings: self, context: context.clone(), within, copies }))
    }
}

struct Copying {
    settings: Arc<FileCopier>,
    context: Context,
    /// Finds paths in the folder of the copies.
    within: Paths,
    copies: Copies,
}

impl Copying {
    fn copy(&mut self, [source, subfolder, name]: [&str; 3]) -> Result<()> {
        let Self { settings, context, within, copies } = self;
        let Some(files) = sources::files(source, name, settings, context)? else {
            if !settings.skip_absent {
                return Err(Error::io(format!("there is no file or folder {source:?}")));
            }
            context.warn("sources that do not exist were not copied", 1);
            return Ok(());
        };
        for (file, inner) in files {
            let relative = PathBuf::from(subfolder).join(inner).display().to_string();
            let is_plain = |part: Component<'_>| matches!(part, Component::Normal(_) | Component::CurDir);
            if !Path::new(&relative.replace('\\', "/")).components().all(is_plain) {
                return Err(Error::data(format!("the copy {relative} would not be within the folder")));
            }
            copies.add(&file, &within.locate(&format!("./{relative}"))?)?;
        }
        context.totals.add_written(if subfolder.is_empty() { &context.name } else { subfolder }, 1);
        Ok(())
    }
}

impl State for Copying {
    fn accept(&mut self, _: usize, table: Table, _: &mut Outlet<'_>) -> Result<()> {
        let texts = |expression: Option<&Expression>| -> Result<Vec<String>> {
            let Some(expression) = expression else { return Ok(vec![String::new(); table.rows()]) };
            let values = expression.evaluate(&table, &self.context.session)?;
            let cells = values.cells()?;
            Ok((0..table.rows()).map(|row| as_text(&cells.get(row)).into_owned()).collect())
        };
        let FileCopier { source, subfolder, name, .. } = &*self.settings;
        let columns = [texts(Some(&source.0))?, texts(subfolder.as_ref())?, texts(name.as_ref())?];
        (0..table.rows()).try_for_each(|row| {
            let outcome = self.copy(columns.each_ref().map(|column| column[row].as_str()));
            outcome.map_err(|error| RowOrigin::place_in(&table, error, Some(row)))
        })
    }

    fn finish(self: Box<Self>, _: &mut Outlet<'_>) -> Result<()> {
        let Self { context, copies, .. } = *self;
        context.publish_at_the_end(Box::new(move |published| copies.publish(published)));
        Ok(())
    }
}

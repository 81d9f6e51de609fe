//! Walks a metafile's directives, blocks and includes.

use std::path::{Path, PathBuf};

use super::gui::SettingsBlock;
use super::{Metafile, ReaderPair, def_line};
use crate::syntax::{Macros, decode, first_word, logical_lines, unquote, words};
use crate::{Direction, Problem, text};

/// Counts every inclusion, so that it bounds both the depth and the work.
const MAX_INCLUDES: usize = 100;

#[derive(Default)]
struct Parser {
    metafile: Metafile,
    macros: Macros,
    reader: SettingsBlock,
    writer: SettingsBlock,
    block: Option<Block>,
    /// The files being read, outermost first.
    open_files: Vec<PathBuf>,
    includes: usize,
}

/// A block that has yet to be closed.
struct Block {
    end: String,
    /// Whose settings it holds. Any other block is text for FME's generated files, and is passed over.
    settings: Option<Direction>,
    unclosed: Problem,
}

pub(super) fn parse(file: &Path) -> Result<Metafile, Problem> {
    let mut parser = Parser::default();
    parser.read_file(file)?;
    if let Some(block) = parser.block {
        return Err(block.unclosed);
    }
    Ok(Metafile {
        file: Some(file.to_owned()),
        reader_settings: parser.reader.finish(),
        writer_settings: parser.writer.finish(),
        ..parser.metafile
    })
}

impl Parser {
    fn read_file(&mut self, file: &Path) -> Result<(), Problem> {
        let text = text::read(file)?;
        self.open_files.push(identity(file));
        for (number, line) in logical_lines(&text, '!') {
            let (word, operands) = first_word(&line);
            let directive = word.trim_start_matches('-').to_ascii_uppercase();
            let here = |cause: String| Problem::at(file, number, format!("{directive}: {cause}"));
            if self.enter_or_leave_block(&directive, operands, here)? {
                continue;
            }
            if directive != "INCLUDE" {
                self.apply(&directive, operands).map_err(here)?;
            } else if let Some(included) = self.file_to_include(file, operands).map_err(here)? {
                self.read_file(&included)?;
            }
        }
        self.open_files.pop();
        Ok(())
    }

    /// Returns whether that is all there is to do with the line.
    fn enter_or_leave_block(
        &mut self,
        directive: &str,
        operands: &str,
        here: impl Fn(String) -> Problem,
    ) -> Result<bool, Problem> {
        match &self.block {
            Some(block) if block.end == directive => {
                self.block = None;
                return Ok(true);
            }
            Some(block) if block.settings.is_none() => return Ok(true),
            _ => {}
        }
        let is_script = || ["TCL", "PYTHON"].iter().any(|language| operands.eq_ignore_ascii_case(language));
        let settings = match directive {
            "SOURCE_SETTINGS" => Some(Direction::Read),
            "DESTINATION_SETTINGS" => Some(Direction::Write),
            "INCLUDE" if is_script() && self.block.is_some() => return Ok(true),
            "INCLUDE" if is_script() => None,
            _ if directive.ends_with("PREAMBLE") && !directive.starts_with("END_") => None,
            _ => return Ok(false),
        };
        let end = format!("END_{directive}");
        let unclosed = here(format!("the block is never closed by {end}"));
        match self.block.replace(Block { end, settings, unclosed }) {
            Some(earlier) => Err(earlier.unclosed),
            None => Ok(true),
        }
    }

    fn file_to_include(&mut self, from: &Path, operands: &str) -> Result<Option<PathBuf>, String> {
        let is_tcl = operands.starts_with('[');
        if is_tcl {
            if let Some((directive, operands)) = def_line::printed_for_writers(operands) {
                self.apply(&directive, operands)?;
            }
            return Ok(None);
        }
        let name = unquote(&self.macros.expand(operands)?);
        let file = from.with_file_name(&name);
        if !file.is_file() {
            // FME installs shared `.fmi` fragments, which only add to its dialogs.
            let is_fragment = name.to_ascii_lowercase().ends_with(".fmi");
            return if is_fragment { Ok(None) } else { Err(format!("there is no file {}", file.display())) };
        }
        if self.open_files.contains(&identity(&file)) {
            return Err(format!("includes form a cycle: {} is already being read", file.display()));
        }
        self.includes += 1;
        if self.includes > MAX_INCLUDES {
            return Err(format!("more than {MAX_INCLUDES} files are included"));
        }
        Ok(Some(file))
    }

    fn apply(&mut self, directive: &str, operands: &str) -> Result<(), String> {
        match directive {
            "MACRO" | "DEFAULT_MACRO" => {
                let (name, text) = first_word(operands);
                let name = self.macros.expand(&name)?;
                let keep_earlier = directive == "DEFAULT_MACRO" && self.macros.is_defined(&name);
                if keep_earlier { Ok(()) } else { self.macros.define(name, text) }
            }
            "SOURCE_READER" => self.source_reader(operands),
            _ if directive.starts_with('#') => Ok(()),
            _ => self.apply_expanded(directive, &self.macros.expand(operands)?),
        }
    }

    fn apply_expanded(&mut self, directive: &str, operands: &str) -> Result<(), String> {
        let metafile = &mut self.metafile;
        let settings = self.block.as_ref().and_then(|block| block.settings).map(|direction| match direction {
            Direction::Read => &mut self.reader,
            Direction::Write => &mut self.writer,
        });
        let (first, rest) = first_word(operands);
        match (directive, settings) {
            ("DEFAULT_VALUE", Some(settings)) => settings.default_value(operands)?,
            ("GUI", Some(settings)) => settings.gui(operands)?,
            ("FORMAT_ALIASES", _) => metafile.aliases.extend(words(operands)),
            ("FORMAT_PARAMETER", _) => metafile.parameters.push((first, unquote(rest))),
            ("FORMAT_TYPE", _) if !first.is_empty() => metafile.format_type = Some(first.to_ascii_uppercase()),
            ("DYNAMIC_LIBRARY", _) if first.is_empty() || first.contains(['/', '\\', ':']) => {
                return Err(format!("'{first}' must be the base name of a library in the format's own folder"));
            }
            ("DYNAMIC_LIBRARY", _) => metafile.dynamic_library = Some(first),
            ("PLUGIN_NAME", _) if !first.is_empty() => metafile.plugin_name = Some(first),
            ("GEOMETRY_TYPE_FIELD", _) if !first.is_empty() => metafile.geometry_type_field = Some(first),
            (def_line::TEMPLATE | def_line::PARAMETERS, _) => {
                metafile.def_line_options.extend(def_line::options(directive, operands));
            }
            ("ATTR_TYPE_MAP", _) => metafile.type_map.extend(words(operands))?,
            ("GEOM_MAP", _) if rest.is_empty() => return Err(format!("'{first}' has no fme_ geometry after it")),
            ("GEOM_MAP", _) => metafile.geometry_map.pairs.push((first, first_word(rest).0)),
            _ => metafile.name_rules.apply(directive, operands)?,
        }
        Ok(())
    }

    /// `SOURCE_READER reader [name value]...`, split before expansion so that an empty macro keeps its place.
    fn source_reader(&mut self, operands: &str) -> Result<(), String> {
        let mut words = words(operands).into_iter().skip(1);
        while let Some(name) = words.next() {
            let name = self.macros.expand(&name)?;
            if name.is_empty() {
                continue;
            }
            let value = words.next().ok_or_else(|| format!("'{name}' has no value after it"))?;
            let reference = value.strip_prefix("$(").and_then(|inner| inner.strip_suffix(')'));
            self.metafile.reader_pairs.push(ReaderPair {
                name: name.strip_prefix("-_").or(name.strip_prefix('-')).unwrap_or(&name).to_owned(),
                setting: reference.map(|inner| self.macros.expand(inner)).transpose()?,
                value: decode(&self.macros.expand(&value)?),
            });
        }
        Ok(())
    }
}

/// The same path for every way of naming one file.
fn identity(file: &Path) -> PathBuf {
    file.canonicalize().unwrap_or_else(|_| file.to_owned())
}

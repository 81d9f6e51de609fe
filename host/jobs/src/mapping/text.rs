//! Turns a mapping file's text into lines of words, with its includes read and its macros expanded.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf, absolute};
use std::{env, fmt, fs};

use geoferry_catalogue::did_you_mean;
use geoferry_catalogue::syntax::{Macros, decode, encode, first_word, logical_lines, unquote, words};
use geoferry_data::{Error, Result};

use crate::exchange::FOLDERS;

/// Counts every inclusion, so that it bounds both the depth and the work.
const MOST_INCLUDES: usize = 500;

/// A logical line, which has at least one word.
#[derive(Clone, Debug)]
pub(super) struct Line {
    pub words: Vec<String>,
    file: PathBuf,
    number: u64,
}

impl Line {
    pub fn directive(&self) -> &str {
        &self.words[0]
    }

    pub fn values(&self) -> &[String] {
        &self.words[1..]
    }

    /// The values with a blank between them.
    pub fn text(&self) -> String {
        self.values().join(" ")
    }

    pub fn error(&self, message: impl fmt::Display) -> Error {
        Error::data(message).in_file(&self.file).at_line(self.number)
    }

    fn unsupported(&self, message: String) -> Error {
        Error::unsupported(message).in_file(&self.file).at_line(self.number)
    }

    /// The error of something that this line asks for.
    pub fn failed(&self, cause: impl fmt::Display) -> Error {
        self.error(format!("{}: {cause}", self.directive()))
    }
}

pub(super) struct Expanded {
    pub lines: Vec<Line>,
    /// As they stand at the end.
    pub macros: BTreeMap<String, String>,
    pub warnings: Vec<String>,
    pub lacks_declarations: bool,
}

#[derive(Default)]
struct Expander {
    lines: Vec<Line>,
    warnings: Vec<String>,
    macros: Macros,
    given: BTreeSet<String>,
    /// The macros that the file defines or refers to.
    mentioned: BTreeSet<String>,
    /// Outermost first.
    open_files: Vec<PathBuf>,
    includes: usize,
    /// A line with a macro that has no value is passed over.
    is_checking: bool,
    lacks_value: bool,
    lacks_declarations: bool,
}

pub(super) fn expand(file: &Path, given: &[(String, String)], is_checking: bool) -> Result<Expanded> {
    let in_file = |cause: String| Error::data(cause).in_file(file);
    let mut expander =
        Expander { given: given.iter().map(|(name, _)| name.clone()).collect(), is_checking, ..Expander::default() };
    for (name, value) in predefined(file) {
        expander.macros.define(name.into(), &encode(&value, |_| true)).map_err(in_file)?;
    }
    for (name, value) in given {
        // A value cannot end the quotes that it stands in. Its blanks still part words outside quotes, as in FME.
        let value = encode(value, |letter| matches!(letter, '"' | '\\' | '#') || letter.is_control());
        expander.macros.define(name.clone(), &value).map_err(in_file)?;
    }
    expander.read_file(file)?;

    let values = expander.macros.names().map(|name| Ok((name.to_owned(), decode(&expander.macros.value(name)?))));
    let macros = values.collect::<Result<_, String>>().map_err(in_file)?;
    for name in expander.given.difference(&expander.mentioned).filter(|name| !FOLDERS.contains(&name.as_str())) {
        let hint = did_you_mean(name, expander.mentioned.iter().map(String::as_str));
        if !hint.is_empty() {
            return Err(Error::usage(format!("there is no macro {name}{hint}")).in_file(file));
        }
        expander.warnings.push(format!("{}: nothing in it uses --{name}", file.display()));
    }
    Ok(Expanded {
        lines: expander.lines,
        macros,
        warnings: expander.warnings,
        lacks_declarations: expander.lacks_declarations,
    })
}

fn predefined(file: &Path) -> [(&'static str, String); 4] {
    let file = absolute(file).unwrap_or(file.to_owned());
    let folder = file.with_file_name("").to_string_lossy().into_owned();
    [
        ("FME_MF_DIR_UNIX", folder.replace(std::path::MAIN_SEPARATOR, "/").trim_end_matches('/').to_owned()),
        ("FME_MF_DIR", folder),
        ("FME_MF_NAME", file.file_name().unwrap_or_default().to_string_lossy().into_owned()),
        ("FME_OS", env::consts::OS.to_owned()),
    ]
}

impl Expander {
    fn read_file(&mut self, file: &Path) -> Result<()> {
        let bytes = fs::read(file).map_err(|error| Error::io(error).in_file(file))?;
        let text = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n");
        self.open_files.push(identity(file));
        let mut open_comment = None;
        for (number, text) in logical_lines(&text, '#') {
            let line = Line { words: Vec::new(), file: file.to_owned(), number: number as u64 };
            if open_comment.is_some() || text.starts_with("/*") {
                open_comment = open_comment.or(Some(line)).filter(|_| !text.ends_with("*/"));
            } else if text.contains([char::REPLACEMENT_CHARACTER, '\0']) {
                return Err(line.error("this is not UTF-8 text; save the file as UTF-8"));
            } else if let Err(error) = self.take(&text, line) {
                if !(self.is_checking && self.lacks_value) {
                    return Err(error);
                }
                let directive = first_word(&text).0.to_ascii_uppercase();
                self.lacks_value = false;
                self.lacks_declarations |= ["_TYPE", "_KEYWORD", "INCLUDE"].iter().any(|part| directive.contains(part));
            }
        }
        self.open_files.pop();
        open_comment.map_or(Ok(()), |start| Err(start.error("no line ends this comment with */")))
    }

    fn take(&mut self, text: &str, mut line: Line) -> Result<()> {
        let (first, operands) = first_word(text);
        let directive = first.to_ascii_uppercase();
        refusal(&directive, operands).map_or(Ok(()), |cause| Err(line.unsupported(cause)))?;
        match directive.as_str() {
            "MACRO" | "DEFAULT_MACRO" => self.define(operands, directive == "MACRO", &line),
            "INCLUDE" => self.include(operands, &line),
            // It only describes a dialog, and may refer to macros that the dialog would define.
            "GUI" => Ok(()),
            _ => {
                let expanded = self.expanded(text, &line)?;
                if (expanded.matches('"').count() - expanded.matches("\\\"").count()) % 2 == 1 {
                    return Err(line.error(
                        "a double quote is never closed; write one that is text as \\\" and a final \\ as <backslash>",
                    ));
                }
                line.words = words(&expanded).iter().map(|word| decode(word)).collect();
                let Some(first) = line.words.first().filter(|_| !expanded.trim_start().starts_with('#')) else {
                    return Ok(());
                };
                refusal(&first.to_ascii_uppercase(), "").map_or(Ok(()), |cause| Err(line.unsupported(cause)))?;
                self.lines.push(line);
                Ok(())
            }
        }
    }

    fn expanded(&mut self, text: &str, line: &Line) -> Result<String> {
        let expanded = self.macros.expand(text).map_err(|cause| line.error(cause))?;
        let referenced = self.macros.take_referenced();
        if let Some(name) = referenced.iter().find(|name| !self.macros.is_defined(name)) {
            self.lacks_value = true;
            let hint = did_you_mean(name, self.macros.names());
            return Err(line.error(format!("the macro {name} has no value{hint}; give it one with --{name} VALUE")));
        }
        self.mentioned.extend(referenced);
        Ok(expanded)
    }

    fn define(&mut self, operands: &str, overrides: bool, line: &Line) -> Result<()> {
        let (name, text) = first_word(operands);
        let name = self.expanded(&name, line)?;
        if name.is_empty() {
            return Err(line.error("the macro has no name"));
        }
        if overrides && self.given.contains(&name) && !text.contains(&format!("$({name})")) {
            self.warnings.push(line.error(format!("MACRO overrides --{name}; DEFAULT_MACRO would not")).to_string());
        }
        self.mentioned.insert(name.clone());
        if overrides || !self.macros.is_defined(&name) {
            self.macros.define(name, text).map_err(|cause| line.error(cause))?;
        }
        Ok(())
    }

    fn include(&mut self, operands: &str, line: &Line) -> Result<()> {
        let name = decode(&unquote(&self.expanded(operands, line)?));
        let file = line.file.with_file_name("").join(name);
        self.includes += 1;
        if !file.is_file() {
            Err(line.error(format!("INCLUDE: there is no file {}", file.display())))
        } else if self.open_files.contains(&identity(&file)) {
            Err(line.error(format!("includes form a cycle: {} is already being read", file.display())))
        } else if self.includes > MOST_INCLUDES {
            Err(line.error(format!("more than {MOST_INCLUDES} files are included")))
        } else {
            self.read_file(&file)
        }
    }
}

/// Why a line cannot be run. Passing over any of these would change the result.
fn refusal(directive: &str, operands: &str) -> Option<String> {
    let language = operands.to_ascii_uppercase();
    let what = match directive {
        "INCLUDE" if operands.starts_with('[') || language == "TCL" => "Tcl",
        "TCL" | "TCL2" | "FME_BEGIN_TCL" | "FME_END_TCL" => "Tcl",
        "INCLUDE" if language == "PYTHON" => "INCLUDE PYTHON",
        "FME_BEGIN_PYTHON_ENC" | "FME_END_PYTHON_ENC" => directive,
        "FACTORY_DEF" => "FACTORY_DEF",
        _ if directive.ends_with("_DEF_TEMPLATE") || directive.ends_with("_MERGE_DEF") => directive,
        _ => return None,
    };
    Some(format!("{what} is not supported in mapping files"))
}

/// The same path for every way of naming one file.
fn identity(file: &Path) -> PathBuf {
    file.canonicalize().unwrap_or_else(|_| file.to_owned())
}

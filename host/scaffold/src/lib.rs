//! `geoferry plugin new`: makes the folder of a working plugin.
//!
//! The templates, the header and the Rust SDK are compiled in, so that a new plugin needs no checkout.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use geoferry_data::{Error, Result};

const LONGEST_NAME: usize = 40;

/// Paths and contents.
type Files = &'static [(&'static str, &'static str)];

const DB: (&str, &str) = ("@name@.db", include_str!("../templates/common/format.db"));
const FMF: (&str, &str) = ("@name@.fmf", include_str!("../templates/common/format.fmf"));

const C: Files = &[
    DB,
    FMF,
    ("@name@.c", include_str!("../templates/c/plugin.c")),
    ("Makefile", concat!(include_str!("../templates/c/build.mk"), include_str!("../templates/common/use.mk"))),
    ("README.md", concat!(include_str!("../templates/common/start.md"), include_str!("../templates/c/files.md"))),
    (".gitignore", "*.so\n*.dylib\n"),
];

const RUST: Files = &[
    DB,
    FMF,
    ("Cargo.toml", include_str!("../templates/rust/manifest.toml")),
    ("src/lib.rs", include_str!("../templates/rust/src/lib.rs")),
    ("src/read.rs", include_str!("../templates/rust/src/read.rs")),
    ("src/syntax.rs", include_str!("../templates/rust/src/syntax.rs")),
    ("src/write.rs", include_str!("../templates/rust/src/write.rs")),
    ("Makefile", concat!(include_str!("../templates/rust/build.mk"), include_str!("../templates/common/use.mk"))),
    ("README.md", concat!(include_str!("../templates/common/start.md"), include_str!("../templates/rust/files.md"))),
    (".gitignore", "*.so\n*.dylib\n/target\n"),
];

const PYTHON: Files = &[
    DB,
    (
        "@name@.fmf",
        concat!(include_str!("../templates/python/start.fmf"), include_str!("../templates/common/format.fmf")),
    ),
    ("@identifier@.py", include_str!("../templates/python/plugin.py")),
    ("Makefile", concat!(include_str!("../templates/python/build.mk"), include_str!("../templates/common/use.mk"))),
    ("README.md", include_str!("../templates/python/start.md")),
    (".gitignore", "__pycache__\n"),
];

const HEADER: Files = &[("geoferry_plugin.h", include_str!("../../../plugin-api/include/geoferry_plugin.h"))];
const SDK: Files = include!(concat!(env!("OUT_DIR"), "/sdk_files.rs"));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Rust,
    Python,
}

/// Makes the folder `name` in `parent`, whole or not at all.
pub fn create(parent: &Path, name: &str, language: Language) -> Result<()> {
    check_name(name)?;
    let folder = parent.join(name);
    fs::create_dir(&folder).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => Error::io("it exists already; choose another name, or remove it").in_file(&folder),
        _ => Error::io(error).in_file(&folder),
    })?;
    fill(&folder, name, language).map_err(|error| {
        // The error that matters is the first.
        let _ = fs::remove_dir_all(&folder);
        Error::io(error).in_file(&folder)
    })
}

/// The name becomes a folder, a file extension, a word in a Makefile and part of a crate's name.
fn check_name(name: &str) -> Result<()> {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || letter == '_' || letter == '-';
    let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic()) && name.chars().all(is_allowed);
    if is_word && name.len() <= LONGEST_NAME {
        return Ok(());
    }
    Err(Error::usage(format!(
        "\"{name}\" cannot name a plugin: use up to {LONGEST_NAME} of a-z, A-Z, 0-9, _ and -, with a letter first. \
         Its folder is made in the current one"
    )))
}

fn fill(folder: &Path, name: &str, language: Language) -> io::Result<()> {
    let identifier = name.replace('-', "_");
    let named = |text: &str| {
        let text = text.replace("@name@", name).replace("@extension@", &name.to_lowercase());
        text.replace("@FORMAT@", &identifier.to_uppercase()).replace("@identifier@", &identifier.to_lowercase())
    };
    let write = |path: &str, text: &str| {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(path, text))
    };
    let (templates, interface) = match language {
        Language::C => (C, HEADER),
        Language::Rust => (RUST, SDK),
        Language::Python => (PYTHON, &[][..]),
    };
    templates.iter().try_for_each(|(path, text)| write(&named(path), &named(text)))?;
    interface.iter().try_for_each(|(path, text)| write(path, text))
}

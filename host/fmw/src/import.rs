//! From a file of FME's to the settings of one of our workspaces.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use geoferry_catalogue::has_extension;
use geoferry_data::{Error, Result};
use geoferry_graph::{Place, Setting, Spec};
use serde_json::json;

use crate::archive::Template;
use crate::custom::{Blueprint, Importer};
use crate::document::Document;
use crate::flow::Contents;
use crate::gap::Finding;
use crate::library::{self, Library, SHARED_FOLDERS};
use crate::parameters::Published;
use crate::scope::{entry, plain_setting, table};
use crate::{header, options, scripts};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// A parameter that lacks a value gets a made-up one, so that every node can be checked.
    Check,
    /// A template is unpacked.
    Run,
    Print,
}

pub struct Request<'a> {
    /// A `.fmw`, `.fmwt` or `.fmx` file.
    pub path: &'a Path,
    pub given: &'a [(String, String)],
    /// What the scripts of parameters have returned. A node that needs another such value is left unknown.
    pub scripted: &'a [(String, String)],
    pub purpose: Purpose,
    /// Finds one of our types of transformer.
    pub spec_of: fn(&str) -> Option<&'static Spec>,
}

/// The node of FME's that one of ours comes from.
#[derive(Clone, Debug)]
pub struct Origin {
    pub name: String,
    pub kind: String,
    pub place: Place,
}

pub struct Imported {
    /// As the TOML file of a workspace or a linked transformer would give it. A node that could not be translated is unknown.
    pub document: Setting,
    /// The workspace's, which for a template is where it is unpacked.
    pub file: PathBuf,
    /// The values for the document's parameters.
    pub given: Vec<(String, String)>,
    /// The parameters in use that a run must be given.
    pub needed: Vec<String>,
    pub gaps: Vec<Finding>,
    pub origins: Vec<Origin>,
}

/// A workspace that has been read, with the linked transformers that came with it.
struct Source {
    file: PathBuf,
    bytes: Vec<u8>,
    packed: Vec<(PathBuf, Vec<u8>)>,
    template: Option<Template>,
}

impl Source {
    fn read(path: &Path) -> Result<Self> {
        if !has_extension(path, "fmwt") {
            let bytes = fs::read(path).map_err(|error| Error::io(error).in_file(path))?;
            return Ok(Self { file: path.to_owned(), bytes, packed: Vec::new(), template: None });
        }
        let mut template = Template::open(path)?;
        let (workspace, mut packed) = (template.workspace()?, Vec::new());
        for member in template.members_with("fmx") {
            packed.push((template.folder().join(&member), template.read(&member)?));
        }
        let bytes = template.read(&workspace)?;
        Ok(Self { file: template.folder().join(workspace), bytes, packed, template: Some(template) })
    }
}

/// Fails only if the file cannot be read as a whole.
pub fn import(request: Request<'_>) -> Result<Imported> {
    let Request { path, given, purpose, spec_of, .. } = request;
    let Source { file, bytes, packed, template } = Source::read(path)?;
    let section = Rc::new(header::sections(&bytes, &file)?.swap_remove(0));
    let (root, is_transformer) = (&section.root, section.is_transformer());
    let (shared, given): (Vec<_>, Vec<_>) = given.iter().cloned().partition(|(name, _)| name == SHARED_FOLDERS);
    let mut published = Published::of(root, &file, &Request { given: &given, ..request });
    let importer = Importer {
        spec_of,
        library: Library::new(path.parent().unwrap_or(path), shared.last().map(|(_, list)| list.as_str()), packed),
        has_readers: root.listed("DATASETS", "DATASET").any(|own| own.get("IS_SOURCE") == "true" && own.is_enabled()),
        outermost: &published.scope,
        definitions: Default::default(),
        within: Default::default(),
    };
    let mut entries = vec![entry("format", plain_setting(&json!(1), &root.place))];
    let mut gaps = Vec::from_iter(published.gaps());
    let contents = if is_transformer {
        importer.translated(&Blueprint::linked(&section, &library::name_of(&file, &bytes)), &published.scope).contents
    } else {
        match published.scope.setting(&options::of_workspace(&section), &root.place) {
            Ok(options) => entries.extend_from_slice(options.entries()),
            Err(gap) => gaps.push(Finding::new("workspace", &root.place, gap)),
        }
        Document::new(&importer, &section, root, &published.scope).finish()
    };
    let Contents { entries: nodes, gaps: own_gaps, mut origins, definitions: mut waiting, .. } = contents;
    gaps.extend(own_gaps);
    let (mut customs, mut seen) = (Vec::new(), HashSet::new());
    while let Some(definition) = waiting.pop() {
        if seen.insert(definition.name.clone()) {
            let Contents { entries, gaps: own_gaps, origins: own_origins, definitions, .. } = &definition.contents;
            customs.push(entry(&definition.name, table(entries.clone(), &entries[0].place)));
            gaps.extend_from_slice(own_gaps);
            origins.extend_from_slice(own_origins);
            waiting.extend_from_slice(definitions);
        }
    }
    customs.sort_by(|one, other| one.key.cmp(&other.key));

    gaps.extend(published.note_those_that_scripts_read(entries.iter().chain(&nodes).chain(&customs)));
    gaps.retain(|own| own.gap.piece != scripts::AWAITED || purpose == Purpose::Print);

    let unless_empty = |key, own: Vec<_>| (!own.is_empty()).then(|| entry(key, table(own, &root.place)));
    entries.extend(unless_empty("parameters", published.declarations()));
    entries.extend(nodes);
    entries.extend(unless_empty("custom", customs));
    if let Some(mut template) = template.filter(|_| purpose == Purpose::Run && gaps.is_empty()) {
        template.unpack()?;
    }
    Ok(Imported {
        document: table(entries, &root.place),
        file,
        given: published.given,
        needed: published.needed,
        gaps,
        origins,
    })
}

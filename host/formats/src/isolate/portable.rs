//! The host's types in forms that can be sent. Paths are `OsString`s, because they need not be Unicode.

mod feature;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use geoferry_catalogue::Format;
use geoferry_data::{Error, ErrorKind};
use geoferry_geometry::Envelope;
use serde::{Deserialize, Serialize};

use self::feature::PortableFeature;
use crate::reader::Restart;
use crate::{Dataset, MappingFile, Mode, ReadScope, Slice, Target};

/// A dataset without its format, of which a child has only one.
#[derive(Serialize, Deserialize)]
pub(super) struct PortableDataset {
    settings: Vec<(String, String)>,
    location: OsString,
    shown: OsString,
    keyword: String,
    lines: Vec<Vec<String>>,
    macros: BTreeMap<String, String>,
    slice: Option<Slice>,
}

impl PortableDataset {
    pub fn of(dataset: &Dataset) -> Self {
        let Dataset { format: _, settings, location, shown, keyword, directives, slice } = dataset.clone();
        let MappingFile { lines, macros } = MappingFile::clone(&directives);
        Self { settings, location: location.into(), shown: shown.into(), keyword, lines, macros, slice }
    }

    pub fn location(&self) -> &Path {
        Path::new(&self.location)
    }

    pub fn restore(self, format: Arc<Format>) -> Dataset {
        let Self { settings, location, shown, keyword, lines, macros, slice } = self;
        let directives = Arc::new(MappingFile { lines, macros });
        Dataset { format, settings, location: location.into(), shown: shown.into(), keyword, directives, slice }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct PortableScope {
    layers: Vec<String>,
    envelope: Option<[f64; 4]>,
    progress: Range<f64>,
    may_regroup: bool,
}

impl PortableScope {
    pub fn of(scope: &ReadScope) -> Self {
        let ReadScope { layers, envelope, progress, may_regroup } = scope.clone();
        Self { layers, envelope: envelope.map(|e| [e.min_x, e.min_y, e.max_x, e.max_y]), progress, may_regroup }
    }

    pub fn restore(self) -> ReadScope {
        let envelope = self.envelope.map(|[min_x, min_y, max_x, max_y]| Envelope { min_x, min_y, max_x, max_y });
        ReadScope { layers: self.layers, envelope, progress: self.progress, may_regroup: self.may_regroup }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct PortableTarget {
    mode: Mode,
    in_place: bool,
    path: OsString,
    extension: String,
    keys: Vec<String>,
}

impl PortableTarget {
    pub fn of(Target { mode, in_place, path, extension, keys }: Target) -> Self {
        Self { mode, in_place, path: path.into(), extension, keys }
    }

    pub fn restore(self) -> Target {
        Target {
            mode: self.mode,
            in_place: self.in_place,
            path: self.path.into(),
            extension: self.extension,
            keys: self.keys,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct PortableRestart {
    constraints: PortableFeature,
    declared_layers: Option<Vec<String>>,
}

impl PortableRestart {
    pub fn of(Restart { constraints, declared_layers }: Restart) -> Self {
        Self { constraints: PortableFeature::of(&constraints), declared_layers }
    }

    pub fn restore(self) -> Restart {
        Restart { constraints: self.constraints.restore(), declared_layers: self.declared_layers }
    }
}

const KINDS: [ErrorKind; 6] =
    [ErrorKind::Data, ErrorKind::Io, ErrorKind::Usage, ErrorKind::Unsupported, ErrorKind::Loss, ErrorKind::Cancelled];

#[derive(Serialize, Deserialize)]
pub(super) struct PortableError {
    /// An index in `KINDS`, or else it is a bug.
    kind: Option<usize>,
    message: String,
    file: Option<OsString>,
    names: [Option<String>; 2],
    numbers: [Option<u64>; 4],
}

impl PortableError {
    pub fn of(error: Error) -> Self {
        let at = error.position().clone();
        Self {
            kind: KINDS.iter().position(|kind| *kind == error.kind()),
            message: error.message().to_owned(),
            file: at.file.map(Into::into),
            names: [at.layer, at.column],
            numbers: [at.line, at.character, at.row, at.byte_offset],
        }
    }

    pub fn restore(self) -> Error {
        let kind = self.kind.and_then(|index| KINDS.get(index).copied()).unwrap_or(ErrorKind::Bug);
        let mut error = Error::new(kind, self.message);
        let at = error.position_mut();
        at.file = self.file.map(Into::into);
        [at.layer, at.column] = self.names;
        [at.line, at.character, at.row, at.byte_offset] = self.numbers;
        error
    }
}

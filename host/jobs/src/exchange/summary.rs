//! `summary.json`, which is whole and valid at every moment.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use geoferry_data::{Error, Result};
use serde_json::{Value, json};

const UNFINISHED: &str = "the job was stopped before it had finished";

pub struct Summary {
    file: PathBuf,
}

fn failure(errors: &[String], details: Value) -> Value {
    json!({ "success": false, "errors": errors, "details": details })
}

impl Summary {
    /// Says that the job has failed, which stands unless it is replaced.
    pub fn begin(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder).map_err(|error| Error::io(error).in_file(folder))?;
        let summary = Self { file: folder.join(super::SUMMARY) };
        summary.write(&failure(&[UNFINISHED.into()], json!({}))).map(|()| summary)
    }

    pub fn succeed(&self) -> Result<()> {
        self.write(&json!({ "success": true }))
    }

    pub fn fail(&self, errors: &[String], details: Value) -> Result<()> {
        self.write(&failure(errors, details))
    }

    fn write(&self, content: &Value) -> Result<()> {
        let draft = self.file.with_file_name(".summary.json.tmp");
        let written = fs::File::create(&draft).and_then(|mut file| {
            writeln!(file, "{content:#}")?;
            file.sync_all()?;
            fs::rename(&draft, &self.file)
        });
        written.map_err(|error| Error::io(error).in_file(&self.file))
    }
}

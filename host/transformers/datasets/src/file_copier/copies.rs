//! The copies that wait for the job to succeed.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use geoferry_data::{Error, Result};
use geoferry_graph::Context;
use geoferry_publish::{Overwrite, Staging};

use super::IfExists;
use crate::identity;

pub(super) struct Copies {
    context: Context,
    if_exists: IfExists,
    moves: bool,
    /// By the identity of the folder that they are for.
    stagings: BTreeMap<PathBuf, Staging>,
    /// By the identity of each copy, its original.
    originals: BTreeMap<PathBuf, PathBuf>,
}

impl Copies {
    pub fn new(context: &Context, if_exists: IfExists, moves: bool) -> Self {
        Self { context: context.clone(), if_exists, moves, stagings: BTreeMap::new(), originals: BTreeMap::new() }
    }

    pub fn add(&mut self, source: &Path, target: &Path) -> Result<()> {
        self.context.session.check_cancelled()?;
        let (folder, name) = (target.parent().unwrap_or(Path::new("")), target.file_name().unwrap_or_default());
        let own = identity(target);
        let earlier = self.originals.get(&own);
        if own == identity(source) || earlier.is_some_and(|earlier| earlier == source) {
            return Ok(());
        }
        match self.if_exists {
            _ if earlier.is_none() && !target.exists() => {}
            _ if target.is_dir() => return Err(Error::io(format!("{} is a folder", target.display()))),
            IfExists::Fail => {
                return Err(Error::io(format!("{} exists already; see the setting if_exists", target.display())));
            }
            IfExists::Skip => {
                self.context.warn("files were not copied, as one of their name was there", 1);
                return Ok(());
            }
            IfExists::Replace if earlier.is_some() => {
                self.context.warn("copies gave way to later ones of their name, and their originals were kept", 1);
            }
            IfExists::Replace => {}
        }
        let other = self.context.datasets().written.insert(own.clone(), self.context.name.clone());
        if let Some(other) = other.filter(|other| *other != self.context.name) {
            return Err(Error::data(format!("{other} writes {} too", target.display())));
        }
        let staging = match self.stagings.entry(identity(&Path::new(".").join(folder))) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Staging::begin(folder, name).map_err(Error::io)?),
        };
        staging.recovered().iter().for_each(|sentence| self.context.session.warn(sentence, 0));
        copy(source, &staging.path().join(name), self.moves)
            .map_err(|error| Error::io(format!("cannot copy {} to {}: {error}", source.display(), target.display())))?;
        self.originals.insert(own, source.to_owned());
        Ok(())
    }

    pub fn publish(self, published: &mut Vec<PathBuf>) -> Result<()> {
        let overwrite = if self.if_exists == IfExists::Replace { Overwrite::Replace } else { Overwrite::Refuse };
        for staging in self.stagings.into_values() {
            published.extend(staging.publish(overwrite).map_err(Error::io)?);
        }
        let written = &self.context.datasets().written;
        // What the job has written in an original's place is no longer the original.
        for original in self.originals.values().filter(|own| self.moves && !written.contains_key(&identity(own))) {
            if let Some(error) = fs::remove_file(original).err().filter(|error| error.kind() != io::ErrorKind::NotFound)
            {
                return Err(Error::io(format!("it was copied, but cannot be removed: {error}")).in_file(original));
            }
        }
        Ok(())
    }
}

/// The copy of a file that is moved will be the only one, so it must have reached the disk.
fn copy(source: &Path, target: &Path, is_moved: bool) -> io::Result<()> {
    let (mut from, mut to) = (File::open(source)?, File::create(target)?);
    io::copy(&mut from, &mut to)?;
    let original = from.metadata()?;
    to.set_modified(original.modified()?)?;
    to.set_permissions(original.permissions())?;
    if is_moved { to.sync_all() } else { Ok(()) }
}

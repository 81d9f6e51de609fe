//! Loads a format's library on first use, and refuses in words one that is not a plugin of ours.

use std::collections::BTreeMap;
use std::env::consts::DLL_EXTENSION;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use geoferry_abi::{GF_ABI_VERSION, GfCreateReader, GfCreateWriter, LAYOUT_SYMBOL, Layout, check_layout};
use geoferry_catalogue::{Direction, Format};
use geoferry_data::{Error, Result};
use libloading::Library;
use object::{Object, ReadCache};

use crate::services::locked;

const VERSION_SYMBOL: &str = "geoferry_abi_version";

#[derive(Clone, Copy)]
struct EntryPoints {
    create_reader: Option<GfCreateReader>,
    create_writer: Option<GfCreateWriter>,
}

/// Loads the format's own library, and fails if it cannot serve in this direction. A format in Python has none.
pub fn check_library(format: &Format, direction: Direction) -> Result<()> {
    match direction {
        Direction::Read => create_reader(format, None).map(drop),
        Direction::Write => create_writer(format, None).map(drop),
    }
}

pub(super) fn create_reader(format: &Format, home: Option<&Path>) -> Result<GfCreateReader> {
    entry_point(format, home, "FME_createReader", |found| found.create_reader)
}

pub(super) fn create_writer(format: &Format, home: Option<&Path>) -> Result<GfCreateWriter> {
    entry_point(format, home, "FME_createWriter", |found| found.create_writer)
}

/// The bridge among the stock formats stands in for every format in Python.
fn library_of(format: &Format, home: Option<&Path>) -> Result<PathBuf, String> {
    if format.python_module.is_none() {
        return format.library().map(Path::to_owned).map_err(ToString::to_string);
    }
    let home =
        home.ok_or_else(|| format!("{} cannot be used: the folder of the geoferry program is not known", format.name))?;
    Ok(home.join("formats").join("python").with_extension(DLL_EXTENSION))
}

fn entry_point<T>(
    format: &Format,
    home: Option<&Path>,
    symbol: &str,
    pick: impl FnOnce(EntryPoints) -> Option<T>,
) -> Result<T> {
    static LOADED: Mutex<BTreeMap<PathBuf, EntryPoints>> = Mutex::new(BTreeMap::new());
    let name = &format.name;
    let path = &library_of(format, home).map_err(Error::unsupported)?;
    let refused = |cause: String| Error::unsupported(format!("{name} cannot be used: {cause}")).in_file(path);
    let mut loaded = locked(&LOADED);
    let found = match loaded.get(path) {
        Some(found) => *found,
        None => *loaded.entry(path.to_owned()).or_insert(load(path).map_err(refused)?),
    };
    pick(found).ok_or_else(|| refused(format!("the library does not export {symbol}")))
}

/// Looks at the file before the system's loader does, which would run a foreign library's code or crash on a cut one.
fn inspect(path: &Path) -> Result<(), String> {
    let file = ReadCache::new(std::fs::File::open(path).map_err(|error| error.to_string())?);
    let exports = object::File::parse(&file).and_then(|library| library.exports());
    let exports = exports.map_err(|error| format!("the file is damaged or is no shared library ({error})"))?;
    // Mach-O puts an underscore before each name.
    let has = |symbol: &str| exports.iter().any(|export| export.name().ends_with(symbol.as_bytes()));
    if has(VERSION_SYMBOL) {
        Ok(())
    } else if has("FME_acceptSession") || has("FME_apiVersion") {
        Err("this is one of FME's own C++ plugins, whose interface geoferry cannot call; it needs porting to geoferry_plugin.h".into())
    } else if has("FME_createReader") || has("FME_createWriter") {
        Err(format!(
            "the library does not export {VERSION_SYMBOL}; add it, unless this is one of FME's own C++ plugins, which geoferry cannot call"
        ))
    } else {
        Err(format!(
            "the library does not export {VERSION_SYMBOL}, so it is no geoferry plugin (in C++, it needs extern \"C\")"
        ))
    }
}

fn load(path: &Path) -> Result<EntryPoints, String> {
    inspect(path)?;
    let library = open(path).map_err(|error| {
        let cause = std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
        format!("the library does not load: {cause}")
    })?;
    // A plugin's code may be needed for as long as any of its tables or tasks lives.
    let library: &Library = &std::mem::ManuallyDrop::new(library);

    // SAFETY: the contract gives this symbol this type, in every version.
    let version = unsafe { library.get::<unsafe extern "C" fn() -> u32>(VERSION_SYMBOL).map(|version| version()) };
    match version.map_err(|error| error.to_string())? {
        GF_ABI_VERSION => {}
        other => {
            return Err(format!(
                "the library is built for plugin ABI version {other}, and this geoferry has version {GF_ABI_VERSION}"
            ));
        }
    }
    // SAFETY: only the SDK exports this symbol, with this type, and its name fixes the layout of what it returns.
    let layout = unsafe { library.get::<unsafe extern "C" fn() -> &'static Layout>(LAYOUT_SYMBOL).map(|get| get()) };
    if let Ok(layout) = layout {
        check_layout(layout).map_err(|differences| {
            tracing::debug!("{differences}");
            "the library was built against other ABI structs than this geoferry's; rebuild it with a released SDK"
                .to_owned()
        })?;
    }
    // SAFETY: the library speaks this version of the contract, which gives the symbols these types.
    Ok(unsafe {
        EntryPoints {
            create_reader: library.get("FME_createReader").ok().map(|symbol| *symbol),
            create_writer: library.get("FME_createWriter").ok().map(|symbol| *symbol),
        }
    })
}

/// Binds every symbol now, so that a missing one is an error here and not a crash later.
#[cfg(unix)]
fn open(path: &Path) -> Result<Library, libloading::Error> {
    use libloading::os::unix::{self, RTLD_LOCAL, RTLD_NOW};
    // SAFETY: this runs the library's initialisers; putting it in a formats folder is how the user trusts it.
    unsafe { unix::Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }.map(Into::into)
}

/// Looks for the plugin's own dependencies beside it, and never in the current folder.
#[cfg(windows)]
fn open(path: &Path) -> Result<Library, libloading::Error> {
    use libloading::os::windows::{self, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR};
    let flags = LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
    // SAFETY: this runs the library's initialisers; putting it in a formats folder is how the user trusts it.
    unsafe { windows::Library::load_with_flags(path, flags) }.map(Into::into)
}

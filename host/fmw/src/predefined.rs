//! The macros that FME defines for every workspace.

use std::path::{MAIN_SEPARATOR, Path, absolute};

/// Their values as plain text, for the workspace in this file. `FME_MF_DIR` is not among them: every workspace has it.
///
/// Those that tell of an installation, such as `FME_HOME` and `FME_BUILD_NUM`, have no value that would be true.
pub fn values(workspace: &Path) -> Vec<(String, String)> {
    let file = absolute(workspace).unwrap_or_else(|_| workspace.to_owned());
    let folder = file.with_file_name("").display().to_string();
    let name = file.file_name().unwrap_or_default().display().to_string();
    let all = [
        ("FME_MF_DIR_UNIX", folder.replace(MAIN_SEPARATOR, "/").trim_end_matches('/').to_owned()),
        ("FME_WORKSPACE_DIR", folder),
        ("FME_MF_NAME", name.clone()),
        ("FME_MF_NAME_MASTER", name),
        ("WORKSPACE_NAME", file.file_stem().unwrap_or_default().display().to_string()),
        ("FME_OS", std::env::consts::OS.to_owned()),
    ];
    all.map(|(name, value)| (name.to_owned(), value)).into()
}

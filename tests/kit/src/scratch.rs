//! A temporary folder, and the programs that tests run in it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use tempfile::TempDir;

use crate::Run;
use crate::locations::{built, tool};

/// An empty folder that is removed on drop. Names are relative to it, and programs run in it.
pub struct Scratch {
    folder: TempDir,
    /// Stands in for the user's home, so that formats installed there stay out of the tests.
    home: TempDir,
}

impl Default for Scratch {
    fn default() -> Self {
        Scratch::new()
    }
}

impl Scratch {
    /// Makes the folder.
    pub fn new() -> Scratch {
        let [folder, home] = [(); 2].map(|()| TempDir::with_prefix("geoferry-test-").expect("a temporary folder"));
        Scratch { folder, home }
    }

    /// The absolute path of `name`.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file, making its parent folders.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().expect("a file name"))
            .and_then(|()| fs::write(&path, bytes))
            .unwrap_or_else(|error| panic!("cannot write {name}: {error}"));
        path
    }

    /// The contents of a UTF-8 file.
    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        String::from_utf8(self.read_bytes(name)).expect("UTF-8 text")
    }

    /// The contents of a file.
    #[track_caller]
    pub fn read_bytes(&self, name: &str) -> Vec<u8> {
        match fs::read(self.path(name)) {
            Ok(bytes) => bytes,
            Err(error) => panic!("cannot read {name}: {error}; the folder holds {:?}", self.files()),
        }
    }

    /// Whether a file or folder of this name exists.
    pub fn exists(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    /// Every file at any depth, hidden ones too, sorted, with `/` between folders.
    pub fn files(&self) -> Vec<String> {
        let mut names = Vec::new();
        list_files(self.folder.path(), "", &mut names);
        names.sort();
        names
    }

    /// Runs `dist/geoferry`.
    #[track_caller]
    pub fn geoferry(&self, args: &[&str]) -> Run {
        Run::of(self.command().args(args))
    }

    /// `dist/geoferry`, ready to run here with only the stock formats. [`Run::of`] runs it.
    pub fn command(&self) -> Command {
        self.command_for(built(&format!("geoferry{}", env::consts::EXE_SUFFIX)))
    }

    /// Another program, such as a C client of `libgeoferry`, set up like [`Scratch::command`].
    pub fn command_for(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.folder.path()).stdin(Stdio::null()).env_remove("GEOFERRY_FORMATS");
        for proxy in ["http_proxy", "https_proxy", "all_proxy"] {
            command.env_remove(proxy).env_remove(proxy.to_uppercase());
        }
        for variable in ["HOME", "XDG_DATA_HOME", "APPDATA", "LOCALAPPDATA"] {
            command.env(variable, self.home.path());
        }
        command
    }

    /// `dist/geoferry` under valgrind, which exits with 99 on a memory error or a leak, and ends with a summary of the heap.
    pub fn command_under_valgrind(&self) -> Command {
        let mut command = self.command_for("valgrind");
        command.envs(tool("valgrind").get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.args(["--error-exitcode=99", "--fair-sched=yes", "--leak-check=full"]);
        // Threads that still run at the end leave blocks that are "possibly" lost.
        command.args(["--show-leak-kinds=definite,indirect", "--errors-for-leak-kinds=definite,indirect"]);
        command.arg(built("geoferry"));
        command
    }

    /// Runs GDAL's `ogr2ogr`.
    #[track_caller]
    pub fn ogr2ogr(&self, args: &[&str]) -> Run {
        Run::of(self.tool("ogr2ogr").args(args))
    }

    /// Runs GDAL's `ogrinfo`.
    #[track_caller]
    pub fn ogrinfo(&self, args: &[&str]) -> Run {
        Run::of(self.tool("ogrinfo").args(args))
    }

    /// Runs SQL with the `sqlite3` program: a line a row, `|` between columns, and no final line break.
    #[track_caller]
    pub fn sqlite(&self, name: &str, sql: &str) -> String {
        // An empty start-up file keeps the user's own settings from changing the output.
        let settings = self.home.path().join("sqliterc");
        fs::write(&settings, "").expect("a writable temporary folder");
        let mut sqlite = self.tool("sqlite3");
        let run = Run::of(sqlite.args(["-batch", "-bail", "-init"]).arg(settings).args([name, sql])).succeeds();
        run.stdout.strip_suffix('\n').unwrap_or(&run.stdout).to_owned()
    }

    /// Compiles strict C99 against `dist/include`. `extra_args` come last, so they may name libraries.
    #[track_caller]
    pub fn compile_c(&self, sources: &[impl AsRef<Path>], output: &str, extra_args: &[&str]) -> PathBuf {
        let output = self.path(output);
        fs::create_dir_all(output.parent().expect("a file name")).expect("a writable temporary folder");
        let mut cc = self.tool("cc");
        cc.args(["-std=c99", "-Wall", "-Wextra", "-Werror", "-I"]).arg(built("include"));
        Run::of(cc.args(sources.iter().map(AsRef::as_ref)).arg("-o").arg(&output).args(extra_args)).succeeds();
        output
    }

    fn tool(&self, program: &str) -> Command {
        let mut command = tool(program);
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        command
    }
}

fn list_files(folder: &Path, prefix: &str, names: &mut Vec<String>) {
    for entry in fs::read_dir(folder).expect("a readable folder") {
        let entry = entry.expect("a readable folder");
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type().expect("a file type").is_dir() {
            list_files(&entry.path(), &format!("{name}/"), names);
        } else {
            names.push(name);
        }
    }
}

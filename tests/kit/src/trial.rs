//! One transformer between CSV files, run by the command.

use crate::{Run, Scratch};

/// A workspace of a transformer named `subject`, with a reader for each input and a writer for each output that is named.
pub struct Trial {
    /// Holds the inputs, and afterwards a file for each output.
    pub scratch: Scratch,
    settings: String,
    readers: String,
    links: Vec<String>,
    extension: &'static str,
    options: Vec<String>,
}

impl Trial {
    /// `settings` are lines of TOML.
    pub fn of(transformer: &str, settings: &str) -> Self {
        let settings = format!("type = {transformer:?}\n{settings}");
        let (readers, links, options) = (String::new(), Vec::new(), Vec::new());
        Self { scratch: Scratch::new(), settings, readers, links, extension: "csv", options }
    }

    /// Feeds a port from a CSV file of this content.
    pub fn input(self, port: &str, csv: &str) -> Self {
        self.input_file(port, &format!("in_{port}.csv"), csv, "")
    }

    /// Feeds a port from any file. `reader_settings` are lines of TOML.
    pub fn input_file(mut self, port: &str, file: &str, content: impl AsRef<[u8]>, reader_settings: &str) -> Self {
        self.scratch.write(file, content);
        self.readers += &format!("[readers.in_{port}]\ndataset = {file:?}\n{reader_settings}\n");
        self.links.push(format!("{port} = \"in_{port}\""));
        self
    }

    /// Writes the outputs in the format of this extension instead of CSV.
    pub fn written_as(self, extension: &'static str) -> Self {
        Self { extension, ..self }
    }

    /// Adds to the command line.
    pub fn with_options(mut self, options: &[&str]) -> Self {
        self.options.extend(options.iter().map(|&option| option.to_owned()));
        self
    }

    /// Writes each of these outputs to a file of its name, without any angle brackets.
    #[track_caller]
    pub fn run(&self, outputs: &[&str]) -> Run {
        let writer = |port: &&str| {
            let (name, file) = (bare(port), self.file_of(port));
            format!("[writers.out_{name}]\ndataset = {file:?}\nlayer = {name:?}\ninput = \"subject.{port}\"\n")
        };
        let Self { readers, settings, .. } = self;
        let (links, writers) = (self.links.join(", "), String::from_iter(outputs.iter().map(writer)));
        let workspace = format!("{readers}[transformers.subject]\ninputs = {{ {links} }}\n{settings}\n{writers}");
        self.scratch.run_workspace(&workspace, &Vec::from_iter(self.options.iter().map(String::as_str)))
    }

    /// Runs it, which must succeed, and gives the text that was written for each of the outputs.
    #[track_caller]
    pub fn outputs<const N: usize>(&self, ports: [&str; N]) -> [String; N] {
        self.run(&ports).succeeds();
        ports.map(|port| self.written(port))
    }

    /// The text that a run wrote for the output, which is empty if not even a table without rows left by it.
    pub fn written(&self, port: &str) -> String {
        let file = self.file_of(port);
        if self.scratch.exists(&file) { self.scratch.read(&file) } else { String::new() }
    }

    fn file_of(&self, port: &str) -> String {
        format!("{}.{}", bare(port), self.extension)
    }
}

fn bare(port: &str) -> &str {
    port.trim_matches(['<', '>'])
}

impl Scratch {
    /// Saves the workspace as `job.toml`, under a line with the format's version, and runs it.
    #[track_caller]
    pub fn run_workspace(&self, workspace: &str, options: &[&str]) -> Run {
        self.write("job.toml", format!("format = 1\n{workspace}"));
        self.geoferry(&[&["run", "job.toml"], options].concat())
    }
}

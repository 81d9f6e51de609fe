//! One of FME's transformers between CSV files, run by the command.

use super::{Fmw, Pairs};
use crate::{Run, Scratch};

/// A `.fmw` of a transformer named `subject`, with a reader for each input and a writer for each output that is named.
pub struct FmwTrial {
    /// Holds the inputs, and afterwards a file for each output.
    pub scratch: Scratch,
    workspace: Fmw,
    options: Vec<String>,
}

impl FmwTrial {
    /// The values of `parameters` are as the file has them, with FME's word escapes.
    pub fn of(transformer: &str, version: u32, parameters: Pairs<'_>) -> Self {
        let workspace = Fmw::new().transformer("subject", transformer, version, parameters);
        Self { scratch: Scratch::new(), workspace, options: Vec::new() }
    }

    /// Feeds a port from a CSV file of this content. `""` is the sole input. Readers run in the order of the calls.
    pub fn input(self, port: &str, csv: &str) -> Self {
        let name = format!("in_{}", self.workspace.nodes.len());
        let file = format!("{name}.csv");
        self.scratch.write(&file, csv);
        self.with(|workspace| workspace.csv_reader(&name, &file).link(&name, &format!("subject.{port}")))
    }

    /// Publishes a parameter.
    pub fn parameter(self, name: &str, default: &str) -> Self {
        self.with(|workspace| workspace.parameter(name, default))
    }

    /// Names all outputs, for when their order or those that are not written matter.
    pub fn ports(self, outputs: &[&str]) -> Self {
        self.with(|workspace| workspace.ports("subject", outputs))
    }

    /// Changes the workspace in any other way.
    pub fn with(self, change: impl FnOnce(Fmw) -> Fmw) -> Self {
        Self { workspace: change(self.workspace), ..self }
    }

    /// Adds to the command line.
    pub fn with_options(mut self, options: &[&str]) -> Self {
        self.options.extend(options.iter().map(|&option| option.to_owned()));
        self
    }

    /// Runs `geoferry check`.
    #[track_caller]
    pub fn check(&self) -> Run {
        self.scratch.check_fmw(&self.workspace)
    }

    /// Writes each of these outputs, which have FME's names, to a file.
    #[track_caller]
    pub fn run(&self, outputs: &[&str]) -> Run {
        let workspace = outputs.iter().fold(self.workspace.clone(), |workspace, port| {
            workspace.csv_writer(&stem(port), "out").link(&format!("subject.{port}"), &stem(port))
        });
        self.scratch.run_fmw(&workspace, &Vec::from_iter(self.options.iter().map(String::as_str)))
    }

    /// Runs it, which must succeed, and gives the text that was written for each of the outputs.
    #[track_caller]
    pub fn outputs<const N: usize>(&self, ports: [&str; N]) -> [String; N] {
        self.run(&ports).succeeds();
        ports.map(|port| self.written(port))
    }

    /// The text that a run wrote for the output, which is empty if there is no file.
    pub fn written(&self, port: &str) -> String {
        let file = format!("out/{}.csv", stem(port));
        if self.scratch.exists(&file) { self.scratch.read(&file) } else { String::new() }
    }
}

fn stem(port: &str) -> String {
    let plain = |letter: char| match letter {
        '_' | '0'..='9' | 'A'..='Z' | 'a'..='z' => letter.to_string(),
        _ => format!("{:x}", u32::from(letter)),
    };
    port.trim_matches(['<', '>']).chars().map(plain).collect()
}

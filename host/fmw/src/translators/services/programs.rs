//! WorkspaceRunner and SystemCaller.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, json};

use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::{Translation, Translator};
use crate::{values, words};

pub(super) const WORKSPACE_RUNNER: Translator = Translator {
    fme_type: "WorkspaceRunner",
    versions: 1..=6,
    // What the dialog knows of the other workspace, how many processes there are, and where they log.
    editor_only: &[
        "PARAMETER_TYPES",
        "LAST_KNOWN_PARAM_DEFS",
        "MAX_PROC",
        "MAX_TO_BATCH",
        "OVERWRITE_LOG_FILE",
        "STDERR_HANDLING",
    ],
    translate: workspace_runner,
};

pub(super) const SYSTEM_CALLER: Translator =
    Translator { fme_type: "SystemCaller", versions: 2..=3, editor_only: &[], translate: system_caller };

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// The start of a function or a macro in encoded text.
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(<at>|@)[A-Za-z]\w*(<openparen>|\()|\$\("));
static PARENTHESIS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(<openparen>|\()|<closeparen>|\)"));

/// Words that only `cmd.exe` has, its variables, the extensions of its programs, drives, and backslashes in paths.
static FOR_WINDOWS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?im)(^|[&|])\s*(copy|xcopy|robocopy|del|erase|ren|rename|move|md|rd|type|dir|start|call|cmd|powershell)\s",
        r"|%\w{2,}%|\.(exe|bat|cmd)\b|\b[a-z]:[/\\]|[\w)}]\\([@$*]|\w\w)|\s/[a-z](\s|$)",
    ))
});

fn workspace_runner(node: &Node<'_>) -> Outcome<Translation> {
    let cells = words::cells(node.raw("WORKSPACE_PARAMETERS"), ',');
    let (pairs, []) = cells.as_chunks() else { return Err(node.gap("an incomplete table of parameters")) };
    let parameter = |[name, value]: &[String; 2]| Ok((values::text(name), values::expression(value, node.macros)?));
    let settings = json!({
        "workspace": node.expression("WORKSPACE_FILE")?,
        "parameters": pairs.iter().map(parameter).collect::<Outcome<Map<_, _>>>()?,
        "ignore_failures": (!node.flag("BLOCKING")?).then_some(true),
    });
    Ok(Translation::new("WorkspaceRunner", settings))
}

/// Each function and macro becomes an argument, so that the shell takes its value for one word.
fn system_caller(node: &Node<'_>) -> Outcome<Translation> {
    let (mut rest, mut command, mut arguments) = (node.raw("CMD"), String::new(), Vec::new());
    if rest.starts_with("FME_CONDITIONAL:") {
        return Err(node.gap("a conditional value in CMD"));
    }
    if FOR_WINDOWS.is_match(&words::decode(rest)) {
        return Err(node.gap("a command for Windows"));
    }
    while let Some(found) = VARIABLE.find(rest) {
        command += &values::text(&rest[..found.start()]);
        rest = &rest[found.start()..];
        let end = end_of_call(rest).ok_or_else(|| node.gap("an unclosed parenthesis in CMD"))?;
        let is_whole = end == rest.len() || !found.as_str().starts_with('$');
        if is_whole && command.trim_matches([' ', '\n', '"', '\'']).is_empty() {
            return Err(node.gap("a command that comes from an attribute or a parameter"));
        }
        arguments.push(values::expression(&rest[..end], node.macros)?);
        command += &match open_quote(&command) {
            None => format!("\"${{{}}}\"", arguments.len()),
            Some('"') => format!("${{{}}}", arguments.len()),
            Some(_) => format!("'\"${{{}}}\"'", arguments.len()),
        };
        rest = &rest[end..];
    }
    command += &values::text(rest);
    let settings = json!({ "command": command, "arguments": arguments, "exit_code_attribute": node.text("ATTR")? });
    Ok(Translation::new("SystemCaller", settings))
}

fn end_of_call(encoded: &str) -> Option<usize> {
    let mut depth = 0;
    PARENTHESIS.captures_iter(encoded).find_map(|found| {
        depth += if found.get(1).is_some() { 1 } else { -1 };
        (depth == 0).then(|| found.get_match().end())
    })
}

fn open_quote(command: &str) -> Option<char> {
    let (mut open, mut letters) = (None, command.chars());
    while let Some(letter) = letters.next() {
        match (open, letter) {
            (None | Some('"'), '\\') => _ = letters.next(),
            (None, '"' | '\'') => open = Some(letter),
            (Some(quote), _) if quote == letter => open = None,
            _ => {}
        }
    }
    open
}

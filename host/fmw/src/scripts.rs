//! Python in FME's files. It is searched here, and never run.

use std::sync::LazyLock;

use geoferry_graph::{Content, Setting};
use regex::{Captures, Regex};

use crate::gap::{Gap, Outcome};
use crate::{values, words};

/// A node that needs the value of a scripted parameter is translated once the script has run.
pub(crate) const AWAITED: &str = "the value of a scripted parameter, where the translation needs it";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

static STRING_OR_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?s)"""(\\.|[^\\])*?"""|'''(\\.|[^\\])*?'''|"(\\.|[^\\"\n])*"|'(\\.|[^\\'\n])*'|#[^\n]*"#)
});

/// Statements that Python 3 cannot compile, and modules that it lacks. An indented import may have a fallback.
static PYTHON_2: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?m)(^|[:;])[ \t]*print(""|[ \t]+[\w">])|^[ \t]*except[ \t]+[\w.]+[ \t]*,[ \t]*\w+[ \t]*:"#,
        r"|^(import|from)[ \t]+([\w.]+[ \t]*,[ \t]*)*(urllib2|urlparse|httplib|ConfigParser|c?StringIO|cPickle)\b",
    ))
});

/// Modules that come only with FME.
static OF_FME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^(?:import|from)[ \t]+(?:[\w.]+[ \t]*,[ \t]*)*(pyfme|fmegeneral)\b"));

/// Whether there is more to it than comments.
pub(crate) fn has_code(encoded: &str) -> bool {
    words::decode(encoded).lines().map(str::trim).any(|line| !line.is_empty() && !line.starts_with('#'))
}

/// The text of our setting.
pub(crate) fn source(encoded: &str) -> Outcome<String> {
    let source = values::text(encoded);
    // Each leaves its line breaks, so that the lines keep their numbers.
    let blank = |found: &Captures<'_>| {
        let quotes = if found[0].starts_with('#') { "" } else { "\"\"" };
        format!("{quotes}{}", "\n".repeat(found[0].matches('\n').count()))
    };
    let code = STRING_OR_COMMENT.replace_all(&source, blank);
    if let Some(found) = PYTHON_2.find(&code) {
        let line = code[..found.end()].lines().count();
        return Err(Gap::new("a script in Python 2").with(format!("its line {line}")));
    }
    if let Some(found) = OF_FME.captures(&code) {
        return Err(Gap::new(format!("the Python module {}", &found[1])));
    }
    if code.contains(".getNamedConnection(") {
        return Err(Gap::new("a script that uses a named connection"));
    }
    Ok(source)
}

pub(crate) fn reads_macros(text: &str) -> bool {
    text.contains("macroValues") || text.contains("FME_MacroValues")
}

/// All the texts in a setting.
pub(crate) fn texts_in(setting: &Setting) -> Vec<&str> {
    match &setting.content {
        Content::Text(pieces) => pieces.iter().map(|piece| piece.text.as_str()).collect(),
        _ => setting.entries().iter().flat_map(|entry| texts_in(&entry.value)).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gap_of(script: &str) -> Option<String> {
        source(&words::encode(script)).err().map(|Gap { piece, detail }| format!("{piece}; {detail}"))
    }

    #[test]
    fn python_2_is_told_by_its_statements_and_modules() {
        let old =
            ["print 'a'", "if x: print x", "print\"a\"", "print >>f, x", "except IOError, e:", "import os, urllib2"];
        for line in old {
            let script = format!("'''two\nlines'''\n{line}");
            assert_eq!(gap_of(&script).as_deref(), Some("a script in Python 2; its line 3"), "{line}");
        }
    }

    #[test]
    fn strings_comments_and_fallbacks_do_not_count() {
        let fine = [
            "print ('a')",
            "# print a",
            "\"\"\"\nprint a\n\"\"\"",
            "x = 'a; print b'",
            "printed = 1",
            "except (A, B):",
            "try:\n    import urllib2",
        ];
        assert_eq!(Vec::from_iter(fine.into_iter().filter_map(gap_of)), [""; 0]);
    }
}

//! Formulas over the numbers of test clauses, such as `1 AND NOT (2 OR 3)`.

use std::iter::Peekable;
use std::str::SplitWhitespace;

use serde_json::{Value, json};

const MOST_LEVELS: usize = 32;
/// Each mention copies a clause.
const LONGEST_FORMULA: usize = 10_000;

/// `logic` is `all` or `any`.
pub(super) fn joined(logic: &str, mut tests: Vec<Value>) -> Value {
    if tests.len() == 1 { tests.remove(0) } else { json!({ logic: tests }) }
}

/// NOT binds closest, and then AND.
pub(super) fn read(formula: &str, tests: &[Value]) -> Option<Value> {
    let spaced = formula.trim_matches('"').replace('(', " ( ").replace(')', " ) ").to_uppercase();
    let mut reader = Reader { words: spaced.split_whitespace().peekable(), tests };
    let test = (formula.len() <= LONGEST_FORMULA).then(|| reader.alternatives(0))??;
    reader.words.next().is_none().then_some(test)
}

struct Reader<'a> {
    words: Peekable<SplitWhitespace<'a>>,
    tests: &'a [Value],
}

impl Reader<'_> {
    fn alternatives(&mut self, level: usize) -> Option<Value> {
        self.series("OR", "any", |reader| reader.series("AND", "all", |reader| reader.term(level)))
    }

    fn series(&mut self, word: &str, logic: &str, item: impl Fn(&mut Self) -> Option<Value>) -> Option<Value> {
        let mut items = vec![item(self)?];
        while self.words.next_if_eq(&word).is_some() {
            items.push(item(self)?);
        }
        Some(joined(logic, items))
    }

    fn term(&mut self, level: usize) -> Option<Value> {
        match self.words.next().filter(|_| level < MOST_LEVELS)? {
            "NOT" => Some(json!({ "not": self.term(level + 1)? })),
            "(" => self.alternatives(level + 1).filter(|_| self.words.next() == Some(")")),
            number => self.tests.get(number.parse::<usize>().ok()?.checked_sub(1)?).cloned(),
        }
    }
}

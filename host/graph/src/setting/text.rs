//! Text with the values of parameters in it, which stay text wherever the whole is parsed.

/// Who a piece of text is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// The workspace's author.
    Written,
    /// Whoever runs the job.
    Given,
    /// The script of a parameter, which may have made it of anything.
    Scripted,
    /// A file that came with the job, such as 1Exchange's metadata.
    Data,
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub text: String,
    pub provenance: Provenance,
}

/// What the text will be parsed as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    Plain,
    Expression,
    Sql,
}

pub(super) fn joined(pieces: &[Piece], language: Language) -> String {
    let mut whole = String::new();
    for Piece { text, provenance } in pieces {
        match language {
            Language::Expression if *provenance != Provenance::Written => push_into_expression(&mut whole, text),
            Language::Sql if *provenance != Provenance::Written => push_into_sql(&mut whole, text, *provenance),
            _ => whole.push_str(text),
        }
    }
    whole
}

fn push_into_expression(expression: &mut String, text: &str) {
    for letter in text.chars() {
        match letter {
            '@' => expression.push_str("<at>"),
            '(' => expression.push_str("<openparen>"),
            ')' => expression.push_str("<closeparen>"),
            ',' => expression.push_str("<comma>"),
            '"' => expression.push_str("<quote>"),
            '<' => expression.push_str("<lt>"),
            _ => expression.push(letter),
        }
    }
}

/// Outside quotes, whoever runs the job or a script may give SQL, such as a whole condition. Data may not.
fn push_into_sql(sql: &mut String, text: &str, provenance: Provenance) {
    let open_quote = sql.chars().fold(None, |open, letter| match open {
        None => matches!(letter, '\'' | '"').then_some(letter),
        Some(quote) => (letter != quote).then_some(quote),
    });
    let doubled = |quote: char| text.replace(quote, &format!("{quote}{quote}"));
    match open_quote {
        Some(quote) => sql.push_str(&doubled(quote)),
        None if provenance != Provenance::Data => sql.push_str(text),
        // The blank keeps a minus sign from making a comment with one before it.
        None if text.trim().parse().is_ok_and(f64::is_finite) => sql.push_str(&format!(" {text}")),
        None => sql.push_str(&format!("'{}'", doubled('\''))),
    }
}

//! What a feature's attributes were before they were made flat and plain for Python.
//!
//! The notes are a string that travels with the feature and comes back with it. Each is a letter, a name and a NUL.

use arrow_schema::DataType;

use crate::plain::Hidden;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Note {
    /// The name has `{}` for every index.
    Hides(Hidden),
    /// `name.member` is part of it. The name has `{}` for every index.
    Record,
    /// It has no flat attribute at all.
    EmptyList,
    /// A column has this very name, though it looks like that of a list's element.
    Verbatim,
    /// The list `a` is the column `a{}`, because `a` is another attribute.
    Beside,
}

const LETTERS: [(char, Note); 10] = [
    ('f', Note::Hides(Hidden::Real32)),
    ('n', Note::Hides(Hidden::Decimal)),
    ('j', Note::Hides(Hidden::Json)),
    ('d', Note::Hides(Hidden::Date)),
    ('t', Note::Hides(Hidden::Time)),
    ('s', Note::Hides(Hidden::DateTime)),
    ('r', Note::Record),
    ('e', Note::EmptyList),
    ('v', Note::Verbatim),
    ('b', Note::Beside),
];

impl Note {
    pub fn write(self, name: &str, notes: &mut String) {
        notes.extend(LETTERS.iter().find(|(_, note)| *note == self).map(|(letter, _)| letter));
        notes.push_str(name);
        notes.push('\0');
    }
}

/// Adds the notes that hold for every value of a column.
pub(crate) fn write_for_column(name: &str, data_type: &DataType, notes: &mut String) {
    match name.strip_suffix("{}") {
        Some(list) if matches!(data_type, DataType::List(_)) => {
            Note::Beside.write(name, notes);
            return write_for_type(list, data_type, notes);
        }
        _ if name.contains('{') => Note::Verbatim.write(name, notes),
        _ => {}
    }
    write_for_type(name, data_type, notes);
}

fn write_for_type(name: &str, data_type: &DataType, notes: &mut String) {
    let hidden = match data_type {
        DataType::Float32 => Hidden::Real32,
        DataType::Decimal128(..) => Hidden::Decimal,
        DataType::Date32 => Hidden::Date,
        DataType::Time64(_) => Hidden::Time,
        DataType::Timestamp(..) => Hidden::DateTime,
        DataType::List(item) => return write_for_type(&format!("{name}{{}}"), item.data_type(), notes),
        DataType::Struct(members) => {
            for member in members {
                write_for_type(&format!("{name}.{}", member.name()), member.data_type(), notes);
            }
            return Note::Record.write(name, notes);
        }
        _ => return,
    };
    Note::Hides(hidden).write(name, notes);
}

pub(crate) fn read(notes: &str) -> impl Iterator<Item = (Note, &str)> {
    let one = |entry| LETTERS.iter().find_map(|(letter, note)| Some((*note, str::strip_prefix(entry, *letter)?)));
    notes.split_terminator('\0').filter_map(one)
}

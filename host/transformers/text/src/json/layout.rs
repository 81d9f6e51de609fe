//! Writes JSON text.

use geoferry_data::{Value, write_json_string};

#[derive(Clone, Copy)]
pub enum Layout<'a> {
    /// Without blanks.
    Compact,
    /// On one line, as `{ "a" : [ 1, 2 ] }`.
    Line,
    /// A line for each member, with this much indentation for each level. An array of simple values stays on one.
    Indented(&'a str),
}

/// Arrays and objects become text, and so do numbers that no type holds exactly.
pub fn as_attribute(value: Value<'static>) -> Value<'static> {
    match value {
        Value::List(_) | Value::Record(_) | Value::Json(_) => Layout::Line.text_of(&value).into(),
        simple => simple,
    }
}

impl Layout<'_> {
    pub fn text_of(self, value: &Value<'_>) -> String {
        let mut bytes = Vec::new();
        self.write(value, 0, &mut bytes);
        String::from_utf8_lossy(&bytes).into_owned()
    }

    fn write(self, value: &Value<'_>, depth: usize, out: &mut Vec<u8>) {
        let is_simple = |item: &Value<'_>| !matches!(item, Value::List(_) | Value::Record(_));
        let (layout, brackets, entries): (_, _, Vec<(Option<&str>, _)>) = match value {
            _ if matches!(self, Self::Compact) => return value.write_json(out),
            Value::List(items) if !items.is_empty() => {
                let layout = if items.iter().all(is_simple) { Self::Line } else { self };
                (layout, b"[]", items.iter().map(|item| (None, item)).collect())
            }
            Value::Record(members) if !members.is_empty() => {
                (self, b"{}", members.iter().map(|(name, member)| (Some(&**name), member)).collect())
            }
            _ => return value.write_json(out),
        };
        for (index, (name, entry)) in entries.into_iter().enumerate() {
            out.push(if index == 0 { brackets[0] } else { b',' });
            layout.separate(depth + 1, out);
            if let Some(name) = name {
                write_json_string(name, out);
                out.extend_from_slice(b" : ");
            }
            layout.write(entry, depth + 1, out);
        }
        layout.separate(depth, out);
        out.push(brackets[1]);
    }

    fn separate(self, depth: usize, out: &mut Vec<u8>) {
        match self {
            Self::Indented(indent) => out.extend(format!("\n{}", indent.repeat(depth)).bytes()),
            _ => out.push(b' '),
        }
    }
}

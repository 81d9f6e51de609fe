//! What makes a new name of an old one.

use geoferry_data::Result;
use geoferry_text_transformers::Patterns;

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    AddPrefix,
    AddSuffix,
    RemovePrefix,
    RemoveSuffix,
    Find,
    Regex,
    Upper,
    Lower,
}

pub struct Rule {
    pub way: Way,
    /// What to add or seek, and then what to put for it.
    pub texts: Vec<String>,
    pub patterns: Patterns,
}

impl Rule {
    pub fn apply(&mut self, name: &str) -> Result<String> {
        let [text, replacement] = [0, 1].map(|index| self.texts.get(index).map_or("", String::as_str));
        let plain = String::from_iter(text.chars().map(|character| format!("\\x{{{:x}}}", u32::from(character))));
        let pattern = match self.way {
            Way::Upper => return Ok(name.to_uppercase()),
            Way::Lower => return Ok(name.to_lowercase()),
            _ if text.is_empty() => return Ok(name.to_owned()),
            Way::AddPrefix => return Ok(format!("{text}{name}")),
            Way::AddSuffix => return Ok(format!("{name}{text}")),
            Way::RemovePrefix => format!("^{plain}"),
            Way::RemoveSuffix => format!("{plain}$"),
            Way::Find => plain,
            Way::Regex => text.to_owned(),
        };
        let (mut changed, mut done) = (String::new(), 0);
        for groups in self.patterns.matches(&pattern, name)? {
            let groups = groups?;
            let Some(whole) = groups.get(0) else { continue };
            changed += &name[done..whole.start()];
            let mut characters = replacement.chars().peekable();
            while let Some(character) = characters.next() {
                let is_escape = character == '\\' && self.way == Way::Regex;
                let digit = characters.next_if(|next| is_escape && next.is_ascii_digit());
                match digit.and_then(|digit| digit.to_digit(10)) {
                    Some(group) => changed += groups.get(group as usize).map_or("", |found| found.as_str()),
                    None => changed.push(character),
                }
            }
            done = whole.end();
        }
        Ok(changed + &name[done..])
    }
}

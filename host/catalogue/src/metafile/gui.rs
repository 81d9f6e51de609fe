//! The `DEFAULT_VALUE` and `GUI` lines of a settings block.

use crate::syntax::{decode, first_word, unquote};
use crate::{Setting, SettingKind, setting};

const FLAGS: [&str; 3] = ["OPTIONAL", "WHOLE_LINE", "NO_EDIT"];

/// Types whose name contains one of these have a configuration word between the setting's name and its label.
#[rustfmt::skip]
const CONFIGURED: [&str; 13] = [
    "CHOICE", "CHECKBOX", "LISTBOX", "RANGE_SLIDER", "FILENAME", "MULTIFILE", "FILE_OR_URL",
    "FEATURE_TYPES", "EXPOSED_ATTRS", "NAMED_CONNECTION", "WEB_SELECT", "DYNAMIC_", "_CFG",
];

const YES: [&str; 4] = ["yes", "true", "on", "1"];
const NO: [&str; 4] = ["no", "false", "off", "0"];

/// One direction's settings, as they are gathered.
#[derive(Default)]
pub(super) struct SettingsBlock {
    settings: Vec<Setting>,
    /// Groups have a `DEFAULT_VALUE` too, which must not make them settings.
    groups: Vec<String>,
}

impl SettingsBlock {
    /// `DEFAULT_VALUE name [value]`
    pub fn default_value(&mut self, operands: &str) -> Result<(), String> {
        let (name, value) = first_word(operands);
        self.setting(&name)?.default = Some(decode(&unquote(value))).filter(|value| !value.is_empty());
        Ok(())
    }

    /// `GUI [flags] TYPE name [configuration] label`
    pub fn gui(&mut self, operands: &str) -> Result<(), String> {
        let mut optional = false;
        let (mut word, mut rest) = first_word(operands);
        while FLAGS.iter().any(|flag| flag.eq_ignore_ascii_case(&word)) {
            optional |= word.eq_ignore_ascii_case("OPTIONAL");
            (word, rest) = first_word(rest);
        }
        let gui_type = word.to_ascii_uppercase().replace("_OR_ATTR", "").replace("_ENCODED", "");
        let (name, rest) = first_word(rest);
        match gui_type.as_str() {
            "NAMEDGROUP" | "DISCLOSUREGROUP" | "NAMEDMESSAGE" => self.groups.push(name),
            "GROUP" | "ACTIVEDISCLOSUREGROUP" | "TITLE" | "MESSAGE" | "LOOKUP" | "IGNORE" => {}
            _ => {
                let (items, label) = configuration(&gui_type, rest);
                let setting = self.setting(&name)?;
                *setting = Setting { default: setting.default.take(), optional, label, ..Setting::text(&name) };
                set_kind(setting, &gui_type, &items)?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Vec<Setting> {
        self.settings.retain(|setting| !self.groups.contains(&setting.name));
        for setting in &mut self.settings {
            // A default may be written as it is shown rather than as it is stored.
            if let Some(stored) = setting.default.as_deref().and_then(|default| setting.accept(default)) {
                setting.default = Some(stored).filter(|stored| !stored.is_empty());
            }
        }
        self.settings
    }

    fn setting(&mut self, name: &str) -> Result<&mut Setting, String> {
        if name.is_empty() {
            return Err("the setting's name is missing".to_owned());
        }
        let index = setting::position(&self.settings, name).unwrap_or_else(|| {
            self.settings.push(Setting::text(name));
            self.settings.len() - 1
        });
        Ok(&mut self.settings[index])
    }
}

/// The configuration's items and the label.
fn configuration(gui_type: &str, text: &str) -> (Vec<String>, String) {
    // Items with blanks in them are written \"like this\".
    let text = if text.starts_with("\\\"") { text.replace("\\\"", "\"") } else { text.to_owned() };
    let (word, rest) = first_word(&text);
    let bare_checkbox = gui_type == "CHECKBOX" && !word.contains('%');
    let (items, label) = if CONFIGURED.iter().any(|part| gui_type.contains(part)) && !bare_checkbox {
        (word.split('%').filter(|item| !item.is_empty()).map(str::to_owned).collect(), rest)
    } else {
        (Vec::new(), text.as_str())
    };
    (items, decode(unquote(label).trim_end_matches(':').trim_end()))
}

fn set_kind(setting: &mut Setting, gui_type: &str, items: &[String]) -> Result<(), String> {
    match gui_type {
        "INTEGER" | "INT" | "INT_OR_CHOICE" => setting.kind = SettingKind::Integer,
        "FLOAT" | "FLOAT_OR_CHOICE" => setting.kind = SettingKind::Float,
        "PASSWORD" | "PASSWORD_CONFIRM" => setting.kind = SettingKind::Password,
        "RANGE_SLIDER" => {
            // minimum%maximum%decimals, in which a limit may be a word for "none".
            let number = |index: usize| items.get(index).and_then(|item| item.parse::<f64>().ok());
            setting.kind = if number(2) == Some(0.0) { SettingKind::Integer } else { SettingKind::Float };
            setting.range = number(0).zip(number(1)).map(|(low, high)| low..=high);
        }
        "CHECKBOX" => {
            let (ticked, clear) = match items {
                [first, second, ..] if is_among(first, NO) => (second.as_str(), first.as_str()),
                [first, second, ..] => (first.as_str(), second.as_str()),
                _ => ("Yes", "No"),
            };
            setting.kind = SettingKind::Flag;
            setting.spellings = [ticked, clear].map(|value| (value.to_owned(), value.to_owned())).into();
            setting.spellings.extend(yes_no_spellings(ticked, clear));
        }
        "CHOICE" | "LOOKUP_CHOICE" | "ACTIVECHOICE" | "ACTIVECHOICE_LOOKUP" => set_choices(setting, gui_type, items)?,
        _ => {}
    }
    Ok(())
}

fn set_choices(setting: &mut Setting, gui_type: &str, items: &[String]) -> Result<(), String> {
    if items.is_empty() {
        return Err(format!("{} has no choices; list them like first%second", setting.name));
    }
    let shown_and_stored = |item: &String| {
        // After the value, an active choice lists the settings that it disables.
        let mut parts = item.split(',');
        let shown = if gui_type == "CHOICE" { item.as_str() } else { parts.next().unwrap_or_default() };
        let stored = if gui_type.contains("LOOKUP") { parts.next().unwrap_or(shown) } else { shown };
        (decode(shown), decode(stored))
    };
    let shown: Vec<(String, String)> = items.iter().map(shown_and_stored).collect();
    let choices: Vec<String> = shown.iter().map(|(_, stored)| stored.clone()).collect();
    setting.spellings = choices.iter().map(|choice| (choice.clone(), choice.clone())).chain(shown).collect();

    // Among more than two choices, 0 and 1 are numbers.
    let is_number = |choice: &str| choices.len() > 2 && choice.parse::<u8>().is_ok();
    let find = |words| choices.iter().find(|choice| is_among(choice, words) && !is_number(choice));
    if let (Some(yes), Some(no)) = (find(YES), find(NO)) {
        setting.spellings.extend(yes_no_spellings(yes, no));
    }
    setting.kind = SettingKind::Choice(choices);
    Ok(())
}

fn is_among(value: &str, words: [&str; 4]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(value))
}

fn yes_no_spellings(yes: &str, no: &str) -> impl Iterator<Item = (String, String)> {
    let spell = |words: [&str; 4], stored: &str| words.map(|word| (word.to_owned(), stored.to_owned()));
    spell(YES, yes).into_iter().chain(spell(NO, no))
}

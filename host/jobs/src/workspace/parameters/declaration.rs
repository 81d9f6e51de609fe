//! What a workspace says of one parameter.

use geoferry_catalogue::did_you_mean;
use geoferry_graph::{Content, Piece, Script, Setting};

use crate::workspace::mistakes::Mistakes;

#[derive(Default)]
pub(super) struct Declaration {
    pub default: Option<Setting>,
    /// It gives the value, unless the command line does.
    pub script: Option<Script>,
    pub help: Option<String>,
    pub is_secret: bool,
    choices: Vec<String>,
}

impl Declaration {
    pub fn of(written: &Setting, mistakes: &mut Mistakes) -> Self {
        if !matches!(written.content, Content::Table(_)) {
            return Self { default: Some(written.clone()), ..Self::default() };
        }
        mistakes.extend(written.unknown_keys(&["default", "script", "help", "choices", "secret"]));
        let declaration = Self {
            default: written.get("default").cloned(),
            script: mistakes.read(written.get("script")),
            help: mistakes.read(written.get("help")),
            is_secret: mistakes.read(written.get("secret")).unwrap_or_default(),
            choices: mistakes.read(written.get("choices")).unwrap_or_default(),
        };
        let default = declaration.default.as_ref();
        let needless = default.filter(|_| declaration.script.is_some());
        mistakes.extend(needless.map(|value| value.place.error("a parameter has a default or a script, and not both")));
        mistakes.extend(default.and_then(|value| Some(value.place.error(declaration.check_choice(value).err()?))));
        declaration
    }

    /// Text from outside, as a value of the default's type.
    pub fn typed(&self, given: Setting) -> Result<Setting, String> {
        let text: String = given.read().map_err(|error| error.to_string())?;
        let content = match (self.default.as_ref().map(|default| &default.content), &given.content) {
            (Some(Content::Integer(_) | Content::Real(_)), _) => {
                let real = || given.read().ok().filter(|real: &f64| real.is_finite()).map(Content::Real);
                let number = given.read().ok().map(Content::Integer).or_else(real);
                number.ok_or_else(|| format!("it takes a number such as 12 or 1.5, not {text:?}"))?
            }
            (Some(Content::Boolean(_)), _) => {
                Content::Boolean(given.read().map_err(|_| format!("it takes yes or no, not {text:?}"))?)
            }
            (Some(Content::List(_)), Content::Text(pieces)) => {
                let piece = |item: &str| Piece { text: item.trim().to_owned(), provenance: pieces[0].provenance };
                let item = |item| Setting { content: Content::Text(vec![piece(item)]), place: given.place.clone() };
                Content::List(text.split(',').filter(|item| !item.trim().is_empty()).map(item).collect())
            }
            (_, content) => content.clone(),
        };
        let value = Setting { content, place: given.place };
        self.check_choice(&value).map(|()| value)
    }

    pub fn check_choice(&self, value: &Setting) -> Result<(), String> {
        let mut typed = value.items().iter().filter_map(|item| item.read::<String>().ok());
        match typed.find(|typed| !self.choices.is_empty() && !self.choices.contains(typed)) {
            Some(typed) => {
                let hint = did_you_mean(&typed, self.choices.iter().map(String::as_str));
                Err(format!("{typed:?} is not one of the choices{hint}; they are: {}", self.choices.join(", ")))
            }
            None => Ok(()),
        }
    }
}

//! Lets serde read a tree of settings.

use serde::de::value::StrDeserializer;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde::forward_to_deserialize_any;

use super::text::{Language, joined};
use super::{Content, Entry, Place, Setting, SettingError, located, script};

type Result<T> = std::result::Result<T, SettingError>;

pub(super) struct Reader<'a> {
    setting: &'a Setting,
    language: Language,
}

impl<'a> Reader<'a> {
    pub fn new(setting: &'a Setting) -> Self {
        Self { setting, language: Language::Plain }
    }

    fn text(&self) -> Option<String> {
        if let Content::Text(pieces) = &self.setting.content { Some(joined(pieces, self.language)) } else { None }
    }

    fn parsed<T: std::str::FromStr>(&self) -> Option<T> {
        self.text()?.trim().parse().ok()
    }

    /// A parser counts characters within its text. Where that is the text as written, the place in the file is better.
    fn visit_text<'de, V: Visitor<'de>>(&self, visitor: V, text: String) -> Result<V::Value> {
        let is_as_written = matches!(&self.setting.content, Content::Text(pieces) if pieces.len() == 1);
        visitor.visit_string(text).map_err(|error: SettingError| {
            let message = error.to_string();
            let counted = message.strip_prefix("character ").and_then(|rest| rest.split_once(": "));
            match counted.and_then(|(count, rest)| Some((count.parse::<u64>().ok()?, rest))) {
                Some((count, rest)) if is_as_written => {
                    let Place { character, .. } = self.setting.place;
                    Place { character: character + count, ..self.setting.place.clone() }.error(rest).into()
                }
                _ => error,
            }
        })
    }
}

macro_rules! numbers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            match (self.parsed(), self.parsed()) {
                (Some(integer), _) => visitor.visit_i64(integer),
                (None, Some(real)) => visitor.visit_f64(real),
                (None, None) => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = SettingError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match &self.setting.content {
            Content::Boolean(truth) => visitor.visit_bool(*truth),
            Content::Integer(integer) => visitor.visit_i64(*integer),
            Content::Real(real) => visitor.visit_f64(*real),
            Content::Text(pieces) => self.visit_text(visitor, joined(pieces, self.language)),
            Content::List(_) => self.deserialize_seq(visitor),
            Content::Table(entries) => visitor.visit_map(Entries { rest: entries.iter(), value: None }),
            Content::Unknown => Err(SettingError::Unknown),
        }
    }

    numbers!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_f32 deserialize_f64);
    numbers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.text().map(|text| text.trim().to_lowercase()).as_deref() {
            Some("yes" | "true") => visitor.visit_bool(true),
            Some("no" | "false") => visitor.visit_bool(false),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match &self.setting.content {
            Content::Boolean(truth) => visitor.visit_str(if *truth { "yes" } else { "no" }),
            Content::Integer(integer) => visitor.visit_string(integer.to_string()),
            Content::Real(real) => visitor.visit_string(real.to_string()),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_some(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let mut items = Items(self.setting.items().iter());
        let value = visitor.visit_seq(&mut items)?;
        items.0.next().map_or(Ok(value), |extra| Err(extra.place.error("the list is too long from here on").into()))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value> {
        let Setting { content, place } = self.setting;
        match (name, content) {
            ("Expression", _) => visitor.visit_newtype_struct(Self { language: Language::Expression, ..self }),
            // Stand-ins that are never wrong let the node's other settings be checked.
            ("Sql", Content::Unknown) => visitor.visit_newtype_struct(Reader::new(&Setting::text("1 = 1", place))),
            (located::NAME, Content::Unknown) => visitor.visit_newtype_struct(Reader::new(&Setting::text("", place))),
            ("Sql", _) => visitor.visit_newtype_struct(Self { language: Language::Sql, ..self }),
            (located::NAME, Content::Text(pieces)) => {
                let content = Content::Text(located::anchored(pieces, &place.file)?);
                visitor.visit_newtype_struct(Reader::new(&Setting { content, place: place.clone() }))
            }
            (script::NAME, Content::Text(pieces)) => {
                visitor.visit_newtype_struct(Reader::new(&script::as_list(pieces, place)))
            }
            (script::NAME, Content::Unknown) => visitor.visit_newtype_struct(Reader::new(&script::as_list(&[], place))),
            (script::NAME, _) => Err(SettingError::custom("this takes the text of a script")),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        choices: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let Some(typed) = self.text() else { return self.deserialize_any(visitor) };
        let bare = |name: &str| name.to_lowercase().replace([' ', '_', '-'], "");
        let choice = choices.iter().find(|choice| bare(choice) == bare(&typed));
        visitor.visit_enum(StrDeserializer::new(choice.ok_or_else(|| SettingError::unknown_variant(&typed, choices))?))
    }

    forward_to_deserialize_any! {
        i128 u128 char bytes byte_buf unit unit_struct tuple tuple_struct map struct identifier ignored_any
    }
}

struct Items<'a>(std::slice::Iter<'a, Setting>);

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = SettingError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.0.next().map(|item| seed.deserialize(Reader::new(item)).map_err(|error| error.at(&item.place))).transpose()
    }
}

struct Entries<'a> {
    rest: std::slice::Iter<'a, Entry>,
    value: Option<&'a Setting>,
}

impl<'de> MapAccess<'de> for Entries<'_> {
    type Error = SettingError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(Entry { key, place, value }) = self.rest.next() else { return Ok(None) };
        self.value = Some(value);
        let key = Setting::text(key, place);
        seed.deserialize(Reader::new(&key)).map(Some).map_err(|error| error.at(place))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let value = self.value.take().ok_or_else(|| SettingError::custom("a value has no key"))?;
        seed.deserialize(Reader::new(value)).map_err(|error| error.at(&value.place))
    }
}

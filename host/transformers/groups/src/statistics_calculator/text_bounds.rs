//! The least and the greatest value, compared letter by letter.

use geoferry_data::Value;
use geoferry_expr::as_text;
use geoferry_tables::{Statistic, has_value};

#[derive(Default)]
pub(super) struct TextBounds(Option<(String, String)>);

impl TextBounds {
    pub fn add(&mut self, value: &Value<'_>) {
        if !has_value(value) {
            return;
        }
        let text = as_text(value);
        let (least, greatest) = self.0.get_or_insert_with(|| (text.to_string(), text.to_string()));
        if *text < **least {
            *least = text.into_owned();
        } else if *text > **greatest {
            *greatest = text.into_owned();
        }
    }

    pub fn get(&self, statistic: Statistic) -> Value<'_> {
        match &self.0 {
            Some((least, _)) if statistic == Statistic::Min => least.as_str().into(),
            Some((_, greatest)) => greatest.as_str().into(),
            None => Value::Null,
        }
    }
}

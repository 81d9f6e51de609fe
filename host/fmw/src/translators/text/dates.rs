//! Transformers that work on dates and times.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::parameters::{expression, flag, literal, name, names, required, spaced_names, stand_in};
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::Translation;
use crate::values;

/// Those that Tcl's clock and our formats agree in, whatever the zone and the language.
const PLAIN_FLAGS: &str = "YmdeHIMSpbBaAjDT%";

pub fn date_time_converter(node: &Node<'_>) -> Outcome<Translation> {
    let settings = json!({
        "attributes": required(node, "DATETIME_ATTR", spaced_names)?,
        "input_format": node.expression("IN_FORMAT")?,
        "output_format": required(node, "OUT_FORMAT", expression)?,
        "repair": flag(node, "REPAIR_INPUT")?,
        "pass_blanks": flag(node, "PASSTHROUGH")?,
    });
    Ok(Translation::new("DateTimeConverter", settings))
}

pub fn date_time_stamper(node: &Node<'_>) -> Outcome<Translation> {
    node.require("SCOPE", &["feature"])?;
    let settings = json!({
        "result": required(node, "DATETIME_ATTR", name)?,
        "stamp": node.choice("STAMP_TYPE", &[("datetime", "datetime"), ("date", "date"), ("time", "time")])?,
        "utc": node.choice("TIMEZONE", &[("utc", true), ("local", false)])?,
        "offset": node.flag("INCLUDE_OFFSET")?,
        "fraction": node.choice("INCLUDE_FRAC_SECONDS", &[("", true), ("yes", true), ("no", false)])?,
    });
    Ok(Translation::new("DateTimeStamper", settings))
}

pub fn time_stamper(node: &Node<'_>) -> Outcome<Translation> {
    let settings =
        json!({ "result": required(node, "TIME_ATTR", name)?, "format": old_format(node, "FMT", '^', "y")? });
    Ok(Translation::new("DateTimeStamper", settings))
}

pub fn date_formatter(node: &Node<'_>) -> Outcome<Translation> {
    if !node.fixed("SRCFMT")?.contains('%') {
        return Err(node.gap("automatic detection of the format"));
    }
    let settings = json!({
        "attributes": required(node, "DATE_ATTR", names)?,
        "input_format": old_format(node, "SRCFMT", '%', "")?,
        "output_format": old_format(node, "FMT", '%', "y")?,
        "if_invalid": stand_in(node, "INVALID_DATE_VALUE")?,
    });
    Ok(Translation::new("DateFormatter", settings))
}

/// Flags after `mark`, perhaps within a label such as `FME Date (%Y%m%d)`.
fn old_format(node: &Node<'_>, parameter: &str, mark: char, more_flags: &str) -> Outcome<String> {
    let text = node.fixed(parameter)?;
    let is_label = ["FME ", "ISO ", "XML ", "Locale "].iter().any(|start| text.starts_with(start));
    let labelled = text.strip_suffix(')').and_then(|rest| rest.split_once('(')).filter(|_| is_label);
    let format = labelled.map_or(&*text, |(_, flags)| flags).replace(mark, "%");
    let is_known = |rest: &str| rest.starts_with(|flag| PLAIN_FLAGS.contains(flag) || more_flags.contains(flag));
    if !format.contains('%')
        || format.contains(['"', '@'])
        || !format.replace("%%", "").split('%').skip(1).all(is_known)
    {
        return Err(node.gap(format!("this value of {parameter}")).with(text));
    }
    Ok(literal(&format.replace("%D", "%m/%d/%Y")))
}

pub fn date_time_calculator(node: &Node<'_>) -> Outcome<Translation> {
    let mut own = Operation::of(node);
    let modes = [
        ("DATETIMECALC_1_ADD_INTERVAL", 1),
        ("DATETIMECALC_2_ADD_ISO_INTERVAL", 2),
        ("DATETIMECALC_3_CALCULATE_INTERVAL", 3),
    ];
    let mode = node.choice("MODE", &modes)?;
    let mut settings = json!({ "start": own.expression("START_DATETIME")? });
    if mode == 3 {
        settings["end"] = own.expression("END_DATETIME")?;
        let units = ["interval", "years", "months", "weeks", "days", "hours", "minutes", "seconds"];
        settings["unit"] = json!(Some(own.choice("RESULT_TYPE", &units)?).filter(|unit| *unit != "interval"));
        settings["result"] = values::text(own.take("RESULT_INTERVAL")?).into();
    } else {
        let operator = own.choice("OPERATOR", &["add", "subtract"])?;
        settings[operator] = if mode == 1 { own.interval_of_parts()? } else { own.expression("ISO_INTERVAL")? };
        settings["result"] = values::text(own.take("RESULT_DATETIME")?).into();
    }
    match own.values.keys().filter(|key| !key.starts_with("FME_CONTROLLER_")).min() {
        Some(key) => Err(node.gap(format!("the parameter {key}"))),
        None => Ok(Translation::new("DateTimeCalculator", settings)),
    }
}

/// The parameters of a DateTimeCalculator's mode that are still to be read.
struct Operation<'a> {
    node: &'a Node<'a>,
    values: HashMap<&'a str, &'a str>,
}

impl<'a> Operation<'a> {
    fn of(node: &'a Node<'a>) -> Self {
        let mut cells = node.raw("OPERATION_PARAMETERS").split(']');
        let pairs = std::iter::from_fn(|| cells.next().zip(cells.next()));
        Self { node, values: pairs.filter(|(_, value)| !matches!(*value, "" | "<Unused>")).collect() }
    }

    fn take(&mut self, key: &str) -> Outcome<&'a str> {
        self.values.remove(key).ok_or_else(|| self.node.gap(format!("no value for {key}")))
    }

    fn expression(&mut self, key: &str) -> Outcome<Value> {
        values::expression(self.take(key)?, self.node.macros)
    }

    fn choice(&mut self, key: &str, choices: &[&'static str]) -> Outcome<&'static str> {
        let value = self.node.macros.resolve(self.take(key)?)?;
        let found = choices.iter().copied().find(|choice| choice.eq_ignore_ascii_case(&value));
        found.ok_or_else(|| self.node.gap(format!("this value of {key}")).with(value))
    }

    fn interval_of_parts(&mut self) -> Outcome<Value> {
        let parts = ["YEARS", "MONTHS", "DAYS", "HOURS", "MINUTES", "SECONDS"].map(|key| self.take(key).unwrap_or("0"));
        if parts.iter().any(|part| part.starts_with("FME_CONDITIONAL:")) {
            return Err(self.node.gap("a conditional value in an interval"));
        }
        let call = format!("<at>DateTimeIntervalCreate<openparen>{}<closeparen>", parts.join("<comma>"));
        values::expression(&call, self.node.macros)
    }
}

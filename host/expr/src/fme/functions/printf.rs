//! `@Format`, which writes a value as C's `printf` does.

use std::fmt::Write;

use geoferry_data::{Result, Value};

use super::text::{byte_at, push};
use super::{Function, pure};
use crate::fme::call::{Call, Fault, Outcome, number, whole};
use crate::fme::on_demand::{as_text, text_in};
use crate::fme::operand::Operand;
use crate::number::Rounding;

const WIDEST: usize = 1000;

pub const FUNCTIONS: &[Function] = &[pure(
    "@Format",
    "format, value",
    "The value by a `printf` format with one of `d i f e E x X o s`, as in `%05d` or `%.2f`",
    format,
)];

struct Layout {
    before: String,
    flags: String,
    width: usize,
    precision: Option<usize>,
    conversion: char,
    after: String,
}

impl Layout {
    fn parse(text: &str) -> Option<Self> {
        let mut start = text.find('%')?;
        while text[start + 1..].starts_with('%') {
            start += 2 + text[start + 2..].find('%')?;
        }
        let field = &text[start + 1..];
        let sizes = field.trim_start_matches(['-', '+', ' ', '0']);
        let rest = sizes.trim_start_matches(|character: char| character.is_ascii_digit() || character == '.');
        let (flags, sizes) = (&field[..field.len() - sizes.len()], &sizes[..sizes.len() - rest.len()]);
        let size =
            |digits: &str| if digits.is_empty() { Some(0) } else { digits.parse().ok().filter(|size| *size <= WIDEST) };
        let (width, precision) = match sizes.split_once('.') {
            Some((width, precision)) => (size(width)?, Some(size(precision)?)),
            None => (size(sizes)?, None),
        };
        let mut rest = rest.trim_start_matches('l').chars();
        let conversion = rest.next().filter(|letter| "difeExXos".contains(*letter))?;
        let [before, after] = [&text[..start], rest.as_str()].map(|plain| plain.replace("%%", "%"));
        let is_only = !rest.as_str().replace("%%", "").contains('%');
        is_only.then(|| Self { before, flags: flags.to_owned(), width, precision, conversion, after })
    }

    /// Writes the value without its sign, and gives that.
    fn write_body(&self, value: &Value<'_>, body: &mut String, scratch: &mut Vec<u8>) -> Outcome<&'static str> {
        if self.conversion == 's' {
            let text = text_in(value, scratch);
            body.push_str(self.precision.map_or(text, |most| &text[..byte_at(text, most as i64)]));
            return Ok("");
        }
        let number = number(value, 1)?;
        let (real, places, digits) = (number.real(), self.precision.unwrap_or(6), self.precision.unwrap_or(0));
        if !real.is_finite() {
            return Err(Fault::Argument(1, "is not finite"));
        }
        let integer = || whole(number.rounded(0, Rounding::TowardsZero).ok_or(Fault::Overflow)?, 1);
        let written = match self.conversion {
            'f' => write!(body, "{:.places$}", real.abs()),
            'e' | 'E' => write!(body, "{:.places$e}", real.abs()).and_then(|()| {
                let letter = body.find('e').unwrap_or(0);
                let exponent: i32 = body[letter + 1..].parse().unwrap_or(0);
                body.truncate(letter);
                write!(body, "{}{exponent:+03}", self.conversion)
            }),
            'x' => write!(body, "{:0digits$x}", integer()?.unsigned_abs()),
            'X' => write!(body, "{:0digits$X}", integer()?.unsigned_abs()),
            'o' => write!(body, "{:0digits$o}", integer()?.unsigned_abs()),
            _ => write!(body, "{:0digits$}", integer()?.unsigned_abs()),
        };
        written.expect("a String takes any text");
        let is_negative = if "feE".contains(self.conversion) { real < 0.0 } else { real <= -1.0 };
        Ok(if is_negative { "-" } else { ["+", " "].into_iter().find(|sign| self.flags.contains(sign)).unwrap_or("") })
    }
}

fn format(call: &Call<'_>) -> Result<Operand> {
    let layout = call.literal(0).and_then(|text| Layout::parse(&as_text(text)));
    let layout = layout
        .ok_or_else(|| call.mistake(0, "@Format needs a constant format with one field, such as %05d or %.2f"))?;
    let (values, mut body, mut scratch) = (call.operands[1].vector()?, String::new(), Vec::new());
    call.give_texts(None, |row, out| {
        body.clear();
        let sign = layout.write_body(&values.get(row), &mut body, &mut scratch)?;
        let gap = layout.width.saturating_sub(sign.len() + body.chars().count());
        let [blanks, zeros, trailing] = match (layout.flags.contains('-'), layout.flags.contains('0')) {
            (true, _) => [0, 0, gap],
            (false, true) => [0, gap, 0],
            (false, false) => [gap, 0, 0],
        };
        for (text, filler, count) in [(&*layout.before, b' ', blanks), (sign, b'0', zeros), (&body, b' ', trailing)] {
            push(text, out)?;
            out.resize(out.len() + count, filler);
        }
        push(&layout.after, out)
    })
}

//! Reads a pickle that `geoferry_worker.channel` has written, which has no memo. Nothing in it is run.

use std::borrow::Cow;

use geoferry_data::{Error, Result, Value};

use super::op;

/// The first number with more digits than a decimal column holds.
const BEYOND_DECIMALS: u128 = 10u128.pow(38);

pub(crate) fn unpickle(bytes: &[u8]) -> Result<Value<'_>> {
    Unpickler { rest: bytes, stack: Vec::new(), marks: Vec::new() }.run()
}

struct Unpickler<'a> {
    rest: &'a [u8],
    stack: Vec<Value<'a>>,
    marks: Vec<usize>,
}

fn garbled() -> Error {
    Error::bug("a message from Python is garbled")
}

impl<'a> Unpickler<'a> {
    fn run(mut self) -> Result<Value<'a>> {
        loop {
            let [opcode] = self.array()?;
            match opcode {
                op::STOP => return self.pop(),
                op::PROTO => _ = self.take(1)?,
                op::FRAME => _ = self.take(8)?,
                op::MARK => self.marks.push(self.stack.len()),
                op::APPEND => self.fill_container(self.start_of_last(1)?)?,
                op::SETITEM => self.fill_container(self.start_of_last(2)?)?,
                op::APPENDS | op::SETITEMS => self.mark().and_then(|start| self.fill_container(start))?,
                _ => self.make(opcode).map(|value| self.stack.push(value))?,
            }
        }
    }

    #[inline]
    fn make(&mut self, opcode: u8) -> Result<Value<'a>> {
        Ok(match opcode {
            op::NONE => Value::Null,
            op::NEWTRUE => Value::Boolean(true),
            op::NEWFALSE => Value::Boolean(false),
            op::BININT1 => Value::Integer(u8::from_le_bytes(self.array()?).into()),
            op::BININT2 => Value::Integer(u16::from_le_bytes(self.array()?).into()),
            op::BININT => Value::Integer(i32::from_le_bytes(self.array()?).into()),
            op::LONG1 => integer(self.sized::<1>()?)?,
            op::LONG4 => integer(self.sized::<4>()?)?,
            op::BINFLOAT => Value::Real(f64::from_be_bytes(self.array()?)),
            op::SHORT_BINUNICODE => text(self.sized::<1>()?)?,
            op::BINUNICODE => text(self.sized::<4>()?)?,
            op::BINUNICODE8 => text(self.sized::<8>()?)?,
            op::SHORT_BINBYTES => Value::Bytes(self.sized::<1>()?.into()),
            op::BINBYTES => Value::Bytes(self.sized::<4>()?.into()),
            op::BINBYTES8 | op::BYTEARRAY8 => Value::Bytes(self.sized::<8>()?.into()),
            op::EMPTY_LIST | op::EMPTY_TUPLE => Value::List(Vec::new()),
            op::EMPTY_DICT => Value::Record(Vec::new()),
            op::TUPLE => self.mark().map(|start| self.list_from(start))?,
            op::TUPLE1..=op::TUPLE3 => self.list_from(self.start_of_last(usize::from(opcode - op::TUPLE1) + 1)?),
            _ => return Err(Error::data("Python gave a value that is no number, text, bytes, list or dictionary")),
        })
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..length).ok_or_else(garbled)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N)?.try_into().map_err(|_| garbled())
    }

    /// The bytes that follow their number, which takes `N` bytes.
    fn sized<const N: usize>(&mut self) -> Result<&'a [u8]> {
        let mut length = [0; 8];
        length[..N].copy_from_slice(self.take(N)?);
        self.take(u64::from_le_bytes(length) as usize)
    }

    fn pop(&mut self) -> Result<Value<'a>> {
        self.stack.pop().ok_or_else(garbled)
    }

    fn mark(&mut self) -> Result<usize> {
        self.marks.pop().filter(|start| *start <= self.stack.len()).ok_or_else(garbled)
    }

    fn start_of_last(&self, count: usize) -> Result<usize> {
        self.stack.len().checked_sub(count).ok_or_else(garbled)
    }

    fn list_from(&mut self, start: usize) -> Value<'a> {
        Value::List(self.stack.drain(start..).collect())
    }

    /// Moves the values from `start` on into the list or record before them.
    fn fill_container(&mut self, start: usize) -> Result<()> {
        let (before, values) = self.stack.split_at_mut(start);
        let taken = |value: &mut Value<'a>| std::mem::replace(value, Value::Null);
        match before.last_mut() {
            Some(Value::List(items)) => items.extend(values.iter_mut().map(taken)),
            Some(Value::Record(members)) => {
                let pairs = values.as_chunks_mut::<2>().0.iter_mut();
                members.extend(pairs.map(|[key, member]| (name(taken(key)), taken(member))));
            }
            _ => return Err(garbled()),
        }
        self.stack.truncate(start);
        Ok(())
    }
}

fn name(key: Value<'_>) -> Cow<'_, str> {
    if let Value::Text(name) = key { name } else { key.to_string().into() }
}

fn text(bytes: &[u8]) -> Result<Value<'_>> {
    str::from_utf8(bytes).map(Value::from).map_err(|_| {
        let start: String = String::from_utf8_lossy(bytes).chars().take(60).collect();
        Error::data(format!("Python gave text with a lone surrogate, which UTF-8 cannot hold: {start:?}"))
    })
}

/// From two's complement, lowest byte first.
fn integer(bytes: &[u8]) -> Result<Value<'static>> {
    let too_large = || Error::data("Python gave an integer of more than 38 digits; set it as text");
    let mut wide = [if bytes.last().is_some_and(|highest| *highest >= 0x80) { 0xff } else { 0 }; 16];
    wide.get_mut(..bytes.len()).ok_or_else(too_large)?.copy_from_slice(bytes);
    let units = i128::from_le_bytes(wide);
    let decimal = |_| {
        (units.unsigned_abs() < BEYOND_DECIMALS).then_some(Value::Decimal { units, scale: 0 }).ok_or_else(too_large)
    };
    i64::try_from(units).map(Value::Integer).or_else(|_| u64::try_from(units).map(Value::Unsigned)).or_else(decimal)
}

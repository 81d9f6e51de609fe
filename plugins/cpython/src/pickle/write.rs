//! Writes a pickle.

use geoferry_data::Value;

use super::op;
use crate::plain::plain;

const PROTOCOL: u8 = 5;

/// An object that Python makes once, and that can then stand in many places.
#[derive(Clone, Copy)]
pub(crate) struct Shared(u32);

pub(crate) struct Pickler {
    out: Vec<u8>,
    shared: u32,
}

impl Pickler {
    /// Leaves `room` bytes free at the start.
    pub fn after(room: usize) -> Self {
        let mut out = vec![0; room];
        out.extend([op::PROTO, PROTOCOL]);
        Self { out, shared: 0 }
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.out.push(op::STOP);
        self.out
    }

    pub fn bytes(&self) -> usize {
        self.out.len()
    }

    /// Begins a tuple or a list.
    pub fn begin(&mut self) {
        self.out.push(op::MARK);
    }

    pub fn end_tuple(&mut self) {
        self.out.push(op::TUPLE);
    }

    pub fn end_list(&mut self) {
        self.out.push(op::LIST);
    }

    /// Keys and values follow in turn.
    pub fn begin_dictionary(&mut self) {
        self.out.extend([op::EMPTY_DICT, op::MARK]);
    }

    pub fn end_dictionary(&mut self) {
        self.out.push(op::SETITEMS);
    }

    /// Puts `text` in Python's memo, and leaves nothing on its stack.
    pub fn share(&mut self, text: &str) -> Shared {
        self.text(text);
        self.out.extend([op::MEMOIZE, op::POP]);
        self.shared += 1;
        Shared(self.shared - 1)
    }

    pub fn shared(&mut self, Shared(index): Shared) {
        self.put(op::LONG_BINGET, &index.to_le_bytes());
    }

    pub fn value(&mut self, value: &Value<'_>) {
        match value {
            Value::Missing | Value::Null => self.out.push(op::NONE),
            Value::Boolean(truth) => self.out.push(if *truth { op::NEWTRUE } else { op::NEWFALSE }),
            Value::Integer(integer) => self.integer((*integer).into()),
            Value::Unsigned(integer) => self.integer((*integer).into()),
            Value::Real(real) => self.put(op::BINFLOAT, &real.to_be_bytes()),
            Value::Text(text) => self.text(text),
            Value::Bytes(bytes) => self.sized([op::SHORT_BINBYTES, op::BINBYTES8], bytes),
            Value::List(items) => {
                self.begin();
                items.iter().for_each(|item| self.value(item));
                self.end_list();
            }
            Value::Record(members) => {
                self.begin_dictionary();
                for (name, member) in members {
                    self.text(name);
                    self.value(member);
                }
                self.end_dictionary();
            }
            other => self.value(&plain(other)),
        }
    }

    fn put(&mut self, opcode: u8, operand: &[u8]) {
        self.out.push(opcode);
        self.out.extend_from_slice(operand);
    }

    fn integer(&mut self, integer: i128) {
        if let Ok(small) = i32::try_from(integer) {
            return self.put(op::BININT, &small.to_le_bytes());
        }
        // The ninth byte holds the sign of an unsigned number.
        self.put(op::LONG1, &[9]);
        self.out.extend_from_slice(&integer.to_le_bytes()[..9]);
    }

    pub fn text(&mut self, text: &str) {
        self.sized([op::SHORT_BINUNICODE, op::BINUNICODE8], text.as_bytes());
    }

    fn sized(&mut self, [short, long]: [u8; 2], bytes: &[u8]) {
        match u8::try_from(bytes.len()) {
            Ok(length) => self.put(short, &[length]),
            Err(_) => self.put(long, &(bytes.len() as u64).to_le_bytes()),
        }
        self.out.extend_from_slice(bytes);
    }
}

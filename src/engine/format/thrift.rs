//! Thrift values without a schema, for what arrow-rs keeps private or refuses.

use std::cell::Cell;
use std::io::{ErrorKind, Read};
use std::ops::Range;

pub use thrift::protocol::TType;
use thrift::protocol::{TCompactInputProtocol, TInputProtocol};
pub use thrift::{Error, Result};
use thrift::{ProtocolErrorKind, TConfiguration};

use super::skip::after_value;

/// Deeper than any struct of `parquet.thrift`.
const MAX_DEPTH: usize = 16;
/// Lists in the structs that are read whole are short; a long one is damage.
const MAX_LIST: i32 = 4096;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Int(i64),
    Double(f64),
    Bytes(Vec<u8>),
    List(Vec<Value>),
    Struct(Vec<(i16, Value)>),
    /// A map, set or UUID. Parquet uses none.
    Other,
}

impl Value {
    pub fn field(&self, id: i16) -> Option<&Value> {
        let Self::Struct(fields) = self else { return None };
        fields.iter().find(|(field, _)| *field == id).map(|(_, value)| value)
    }

    pub fn int(&self, id: i16) -> Option<i64> {
        if let Self::Int(number) = self.field(id)? { Some(*number) } else { None }
    }

    pub fn bool(&self, id: i16) -> Option<bool> {
        if let Self::Bool(flag) = self.field(id)? { Some(*flag) } else { None }
    }

    pub fn bytes(&self, id: i16) -> Option<&[u8]> {
        if let Self::Bytes(bytes) = self.field(id)? { Some(bytes) } else { None }
    }

    /// The one field of a union.
    pub fn member(&self) -> Option<(i16, &Value)> {
        let Self::Struct(fields) = self else { return None };
        fields.first().map(|(id, value)| (*id, value))
    }
}

/// The bytes not yet read, shared so that the position can be asked for while the protocol owns the reader.
struct Rest<'a>(&'a Cell<&'a [u8]>);

impl Read for Rest<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let mut rest = self.0.get();
        let read = rest.read(buffer);
        self.0.set(rest);
        read
    }

    /// The protocol reads a byte at a time, for which the default loop is slow.
    #[inline(always)]
    fn read_exact(&mut self, buffer: &mut [u8]) -> std::io::Result<()> {
        let (bytes, rest) = self.0.get().split_at_checked(buffer.len()).ok_or(ErrorKind::UnexpectedEof)?;
        buffer.copy_from_slice(bytes);
        self.0.set(rest);
        Ok(())
    }
}

pub struct Reader<'a> {
    protocol: TCompactInputProtocol<Rest<'a>>,
    rest: &'a Cell<&'a [u8]>,
    len: usize,
}

/// Runs `read` on a reader of `bytes` that allocates no more than their length for a string.
pub fn with_reader<T>(bytes: &[u8], read: impl FnOnce(&mut Reader) -> Result<T>) -> Result<T> {
    let limits = TConfiguration::builder().max_string_size(Some(bytes.len())).max_container_size(Some(bytes.len()));
    let config = limits.max_message_size(None).max_frame_size(None).build()?;
    let rest = Cell::new(bytes);
    let protocol = TCompactInputProtocol::with_config(Rest(&rest), config);
    read(&mut Reader { protocol, rest: &rest, len: bytes.len() })
}

/// The struct at the start of `bytes`, and its length.
pub fn read_struct(bytes: &[u8]) -> Result<(Value, usize)> {
    with_reader(bytes, |reader| Ok((reader.value(TType::Struct)?, reader.position())))
}

/// Whether more bytes might have let the read succeed.
pub fn ran_out(error: &Error) -> bool {
    match error {
        Error::Protocol(error) => error.kind == ProtocolErrorKind::SizeLimit,
        other => matches!(other, Error::Transport(_)),
    }
}

pub fn describe(error: &Error) -> String {
    match error {
        Error::Protocol(error) if error.kind != ProtocolErrorKind::SizeLimit => error.message.clone(),
        _ => "it ends too soon".to_owned(),
    }
}

fn invalid(message: &str) -> Error {
    thrift::new_protocol_error(ProtocolErrorKind::InvalidData, message)
}

impl Reader<'_> {
    pub fn position(&self) -> usize {
        self.len - self.rest.get().len()
    }

    /// Calls `visit` for each field of a struct, until it gives `false`. It must read or skip the field.
    pub fn fields(&mut self, mut visit: impl FnMut(&mut Self, i16, TType) -> Result<bool>) -> Result<()> {
        self.protocol.read_struct_begin()?;
        loop {
            let field = self.protocol.read_field_begin()?;
            let Some(id) = field.id else { return self.protocol.read_struct_end() };
            if !visit(self, id, field.field_type)? {
                return Ok(());
            }
        }
    }

    /// As [`Self::fields`], to the struct's end.
    pub fn each_field(&mut self, mut visit: impl FnMut(&mut Self, i16, TType) -> Result<()>) -> Result<()> {
        self.fields(|reader, id, kind| visit(reader, id, kind).map(|()| true))
    }

    /// An integer of any width, and where it lies.
    pub fn number(&mut self) -> Result<(i64, Range<usize>)> {
        let start = self.position();
        Ok((self.protocol.read_i64()?, start..self.position()))
    }

    /// The type and number of a list's items, which follow.
    pub fn list(&mut self) -> Result<(TType, usize)> {
        let list = self.protocol.read_list_begin()?;
        Ok((list.element_type, list.size as usize))
    }

    pub fn skip(&mut self, kind: TType) -> Result<()> {
        match after_value(self.rest.get(), kind) {
            Some(rest) => self.rest.set(rest),
            None => self.protocol.skip(kind)?,
        }
        Ok(())
    }

    pub fn value(&mut self, kind: TType) -> Result<Value> {
        self.value_at(kind, 0)
    }

    fn value_at(&mut self, kind: TType, depth: usize) -> Result<Value> {
        if depth > MAX_DEPTH {
            return Err(invalid("it is nested too deeply"));
        }
        Ok(match kind {
            TType::Bool => Value::Bool(self.protocol.read_bool()?),
            TType::I08 => Value::Int(self.protocol.read_i8()?.into()),
            TType::I16 | TType::I32 => Value::Int(self.protocol.read_i32()?.into()),
            TType::I64 => Value::Int(self.protocol.read_i64()?),
            TType::Double => Value::Double(self.protocol.read_double()?),
            TType::String => Value::Bytes(self.protocol.read_bytes()?),
            TType::List => match self.list()? {
                (_, len) if len > MAX_LIST as usize => return Err(invalid("it holds an overlong list")),
                (item, len) => Value::List((0..len).map(|_| self.value_at(item, depth + 1)).collect::<Result<_>>()?),
            },
            TType::Struct => {
                let mut fields = Vec::new();
                self.fields(|reader, id, kind| {
                    fields.push((id, reader.value_at(kind, depth + 1)?));
                    if fields.len() > MAX_LIST as usize { Err(invalid("it holds too many fields")) } else { Ok(true) }
                })?;
                Value::Struct(fields)
            }
            other => self.skip(other).map(|()| Value::Other)?,
        })
    }
}

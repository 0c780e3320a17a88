//! Takes Thrift structs apart and puts them together, without looking into the fields that stay.

use thrift::protocol::{TCompactOutputProtocol, TListIdentifier, TOutputProtocol};

use super::thrift::{Result, TType, Value, with_reader};

const TRUE: u8 = 1;
const FALSE: u8 = 2;
/// A field's id is written as its distance from the last, if that is at most this.
const MOST_ID_STEP: i16 = 15;

/// The compact protocol's number for a type. A boolean field has its value there instead.
pub(super) fn type_code(kind: TType) -> u8 {
    match kind {
        TType::I08 => 3,
        TType::I16 => 4,
        TType::I32 => 5,
        TType::I64 => 6,
        TType::Double => 7,
        TType::String => 8,
        TType::List => 9,
        TType::Set => 10,
        TType::Map => 11,
        TType::Uuid => 13,
        _ => 12,
    }
}

/// A field as it is stored.
#[derive(Clone, Copy)]
pub struct RawField<'a> {
    pub id: i16,
    pub kind: TType,
    code: u8,
    pub bytes: &'a [u8],
}

impl<'a> RawField<'a> {
    pub fn value(self) -> Result<Value> {
        with_reader(self.bytes, |reader| reader.value(self.kind))
    }

    /// The type of a list's items, and the bytes of each.
    pub fn items(self) -> Result<(TType, Vec<&'a [u8]>)> {
        with_reader(self.bytes, |reader| {
            let (kind, len) = reader.list()?;
            let item = |_| {
                let start = reader.position();
                reader.skip(kind).map(|()| &self.bytes[start..reader.position()])
            };
            Ok((kind, (0..len).map(item).collect::<Result<_>>()?))
        })
    }
}

/// The whole fields of the struct at the start of `bytes`; and its length, or why it has no end.
pub fn leading_fields(bytes: &[u8]) -> (Vec<RawField<'_>>, Result<usize>) {
    let mut fields = Vec::new();
    let end = with_reader(bytes, |reader| {
        reader.each_field(|reader, id, kind| {
            let start = reader.position();
            let code = match kind {
                TType::Bool if reader.value(kind)? == Value::Bool(true) => TRUE,
                TType::Bool => FALSE,
                _ => reader.skip(kind).map(|()| type_code(kind))?,
            };
            fields.push(RawField { id, kind, code, bytes: &bytes[start..reader.position()] });
            Ok(())
        })?;
        Ok(reader.position())
    });
    (fields, end)
}

pub fn raw_fields(bytes: &[u8]) -> Result<Vec<RawField<'_>>> {
    let (fields, end) = leading_fields(bytes);
    end.map(|_| fields)
}

pub fn find_field<'a>(fields: &[RawField<'a>], id: i16) -> Option<RawField<'a>> {
    fields.iter().copied().find(|field| field.id == id)
}

fn encoded(write: impl FnOnce(&mut dyn TOutputProtocol) -> Result<()>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut TCompactOutputProtocol::new(&mut bytes)).expect("a Vec takes all bytes");
    bytes
}

/// An integer of any width.
pub fn encoded_number(number: i64) -> Vec<u8> {
    encoded(|protocol| protocol.write_i64(number))
}

pub fn encoded_text(text: &str) -> Vec<u8> {
    encoded(|protocol| protocol.write_string(text))
}

/// Writes one struct.
#[derive(Default)]
pub struct StructWriter {
    bytes: Vec<u8>,
    last_id: i16,
}

impl StructWriter {
    pub fn copy(&mut self, field: RawField) -> &mut Self {
        match field.id.checked_sub(self.last_id) {
            Some(step @ 1..=MOST_ID_STEP) => self.bytes.push((step as u8) << 4 | field.code),
            _ => self.bytes.extend([vec![field.code], encoded_number(field.id.into())].concat()),
        }
        self.last_id = field.id;
        self.bytes.extend(field.bytes);
        self
    }

    /// A value that is encoded already.
    pub fn put(&mut self, id: i16, kind: TType, bytes: &[u8]) -> &mut Self {
        self.copy(RawField { id, kind, code: type_code(kind), bytes })
    }

    pub fn small(&mut self, id: i16, number: i32) -> &mut Self {
        self.put(id, TType::I32, &encoded_number(number.into()))
    }

    pub fn large(&mut self, id: i16, number: u64) -> &mut Self {
        self.put(id, TType::I64, &encoded_number(number as i64))
    }

    pub fn list(&mut self, id: i16, kind: TType, items: &[impl AsRef<[u8]>]) -> &mut Self {
        let start = encoded(|protocol| protocol.write_list_begin(&TListIdentifier::new(kind, items.len() as i32)));
        self.put(id, TType::List, &start);
        items.iter().for_each(|item| self.bytes.extend(item.as_ref()));
        self
    }

    pub fn finish(&mut self) -> Vec<u8> {
        self.bytes.push(0);
        std::mem::take(&mut self.bytes)
    }
}

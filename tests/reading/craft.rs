//! Writes files byte by byte, for what no writer at hand will produce. The fuzz targets use it too.

pub const BOOLEAN: i64 = 0;
pub const INT32: i64 = 1;
pub const INT64: i64 = 2;
pub const INT96: i64 = 3;
pub const FLOAT: i64 = 4;
pub const DOUBLE: i64 = 5;
pub const BYTES: i64 = 6;
pub const FIXED: i64 = 7;

pub const REQUIRED: i64 = 0;
pub const OPTIONAL: i64 = 1;
pub const REPEATED: i64 = 2;

pub const PLAIN: i64 = 0;
pub const RLE: i64 = 3;
pub const DELTA_LENGTH_BYTE_ARRAY: i64 = 6;
pub const DELTA_BYTE_ARRAY: i64 = 7;
pub const RLE_DICTIONARY: i64 = 8;
pub const BYTE_STREAM_SPLIT: i64 = 9;

/// A Thrift value. Field ids are those of `parquet.thrift`.
#[derive(Clone, Debug)]
pub enum Thrift {
    Bool(bool),
    I32(i64),
    I64(i64),
    Binary(Vec<u8>),
    List(Vec<Thrift>),
    Struct(Vec<(i16, Thrift)>),
}
pub use Thrift::{Binary, Bool, I32, I64, List, Struct};

pub fn varint(mut number: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

pub fn zigzag(number: i64) -> Vec<u8> {
    varint((number << 1 ^ number >> 63) as u64)
}

impl Thrift {
    /// Sets a field of a struct.
    pub fn with(mut self, id: i16, value: Thrift) -> Self {
        self.set(&[id], value);
        self
    }

    /// Sets the value at a path of field ids and list positions.
    pub fn set(&mut self, path: &[i16], value: Thrift) {
        let [step, rest @ ..] = path else { return *self = value };
        match self {
            List(items) => items[*step as usize].set(rest, value),
            Struct(fields) => {
                let at = fields.partition_point(|(id, _)| id < step);
                if fields.get(at).is_none_or(|(id, _)| id != step) {
                    fields.insert(at, (*step, Struct(Vec::new())));
                }
                fields[at].1.set(rest, value);
            }
            _ => panic!("a scalar has no parts"),
        }
    }

    fn tag(&self) -> u8 {
        match self {
            Bool(flag) => 2 - u8::from(*flag),
            I32(_) => 5,
            I64(_) => 6,
            Binary(_) => 8,
            List(_) => 9,
            Struct(_) => 12,
        }
    }

    /// In the compact protocol.
    pub fn bytes(&self) -> Vec<u8> {
        match self {
            Bool(_) => Vec::new(),
            I32(number) | I64(number) => zigzag(*number),
            Binary(bytes) => [&varint(bytes.len() as u64)[..], bytes].concat(),
            List(items) => {
                let head = [vec![0xF0 | items.first().map_or(12, Self::tag)], varint(items.len() as u64)];
                head.into_iter().chain(items.iter().map(Self::bytes)).flatten().collect()
            }
            Struct(fields) => {
                let field = |(id, value): &(i16, Self)| [vec![value.tag()], zigzag((*id).into()), value.bytes()];
                fields.iter().flat_map(field).flatten().chain([0]).collect()
            }
        }
    }
}

pub fn leaf(name: &str, repetition: i64, physical: i64) -> Thrift {
    Struct(vec![(1, I32(physical)), (3, I32(repetition)), (4, Binary(name.into()))])
}

pub fn fixed(name: &str, length: i64) -> Thrift {
    leaf(name, REQUIRED, FIXED).with(2, I32(length))
}

pub fn group(name: &str, repetition: i64, children: i64) -> Thrift {
    Struct(vec![(3, I32(repetition)), (4, Binary(name.into())), (5, I32(children))])
}

impl Thrift {
    /// Annotates a schema element with a `ConvertedType`.
    pub fn converted(self, id: i64) -> Self {
        self.with(6, I32(id))
    }

    /// Annotates a schema element with a member of `LogicalType` that has no details.
    pub fn logical(self, id: i16) -> Self {
        self.with(10, Struct(vec![(id, Struct(Vec::new()))]))
    }

    pub fn decimal(self, precision: i64, scale: i64) -> Self {
        self.converted(5).with(7, I32(scale)).with(8, I32(precision))
    }
}

/// One run of the RLE hybrid, for a width of 1 to 8 bits.
pub fn run(value: u8, count: u64) -> Vec<u8> {
    [varint(count << 1), vec![value]].concat()
}

fn runs(levels: &[u8]) -> Vec<u8> {
    levels.iter().flat_map(|level| run(*level, 1)).collect()
}

pub fn prefixed(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_le_bytes(), bytes].concat()
}

pub fn ints(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

#[derive(Clone)]
pub struct Page {
    pub header: Thrift,
    pub body: Vec<u8>,
    levels: i64,
}

impl Page {
    fn new(kind: i64, details: (i16, Thrift), levels: i64, body: Vec<u8>) -> Self {
        let size = I32(body.len() as i64);
        Self { header: Struct(vec![(1, I32(kind)), (2, size.clone()), (3, size), details]), body, levels }
    }

    /// A v1 page whose body is already encoded.
    pub fn raw(levels: i64, encoding: i64, body: Vec<u8>) -> Self {
        let details = Struct(vec![(1, I32(levels)), (2, I32(encoding)), (3, I32(RLE)), (4, I32(RLE))]);
        Self::new(0, (5, details), levels, body)
    }

    /// One plain value of a required column.
    pub fn single(value: &[u8]) -> Self {
        Self::raw(1, PLAIN, value.to_vec())
    }

    /// Plain values of a column that has definition levels.
    pub fn v1(repetitions: &[u8], definitions: &[u8], values: &[u8]) -> Self {
        let is_flat = repetitions.is_empty() && !definitions.is_empty();
        let repetitions = if is_flat { Vec::new() } else { prefixed(&runs(repetitions)) };
        Self::raw(definitions.len() as i64, PLAIN, [&repetitions, &prefixed(&runs(definitions)), values].concat())
    }

    /// As [`Self::v1`], where no value is missing.
    pub fn v2(repetitions: &[u8], definitions: &[u8], values: &[u8]) -> Self {
        let (levels, rows) = (definitions.len(), repetitions.iter().filter(|level| **level == 0).count());
        let (repetitions, definitions) = (runs(repetitions), runs(definitions));
        let fields = [levels, 0, rows, PLAIN as usize, definitions.len(), repetitions.len()];
        let details = Struct((1..).zip(fields.map(|field| I32(field as i64))).collect());
        Self::new(3, (8, details), levels as i64, [&repetitions, &definitions, values].concat())
    }

    pub fn dictionary(entries: i64, body: Vec<u8>) -> Self {
        Self::new(2, (7, Struct(vec![(1, I32(entries)), (2, I32(PLAIN))])), 0, body)
    }

    pub fn with(mut self, path: &[i16], value: Thrift) -> Self {
        self.header.set(path, value);
        self
    }
}

#[derive(Clone)]
pub struct File {
    pub data: Vec<u8>,
    pub footer: Thrift,
}

impl File {
    /// A file of one row group. `schema` lists the elements below the root, depth first.
    pub fn new(schema: &[Thrift], rows: i64, chunks: &[Vec<Page>]) -> Self {
        let number = |element: &Thrift, wanted| {
            let Struct(fields) = element else { return None };
            fields.iter().find_map(|field| if let (id, I32(n)) = field { (*id == wanted).then_some(*n) } else { None })
        };
        let columns = schema.len() as i64 - schema.iter().filter_map(|element| number(element, 5)).sum::<i64>();
        let (mut data, mut metadata) = (b"PAR1".to_vec(), Vec::new());
        for (pages, physical) in chunks.iter().zip(schema.iter().filter_map(|element| number(element, 1))) {
            let start = data.len() as i64;
            pages.iter().for_each(|page| data.extend([&page.header.bytes()[..], &page.body].concat()));
            let (size, levels) = (I64(data.len() as i64 - start), I64(pages.iter().map(|page| page.levels).sum()));
            let path = List(vec![Binary(Vec::new())]);
            let fields = [I32(physical), List(vec![I32(PLAIN)]), path, I32(0), levels, size.clone(), size];
            let details = Struct((1..).zip(fields).collect()).with(9, I64(start));
            metadata.push(Struct(vec![(2, I64(0)), (3, details)]));
        }
        let row_group = Struct(vec![(1, List(metadata)), (2, I64(data.len() as i64 - 4)), (3, I64(rows))]);
        let schema = List([&[group("schema", REQUIRED, columns)], schema].concat());
        Self { data, footer: Struct(vec![(1, I32(1)), (2, schema), (3, I64(rows)), (4, List(vec![row_group]))]) }
    }

    /// One row of one required column.
    pub fn single(element: Thrift, value: &[u8]) -> Self {
        Self::new(&[element], 1, &[vec![Page::single(value)]])
    }

    /// One row of one unshredded Variant, named `v`.
    pub fn variant(metadata: &[u8], value: &[u8]) -> Self {
        let parts = [leaf("metadata", REQUIRED, BYTES), leaf("value", REQUIRED, BYTES)];
        let schema = [&[group("v", REQUIRED, 2).logical(16)], &parts[..]].concat();
        Self::new(&schema, 1, &[metadata, value].map(|part| vec![Page::single(&prefixed(part))]))
    }

    /// Changes the footer.
    pub fn with(mut self, path: &[i16], value: Thrift) -> Self {
        self.footer.set(path, value);
        self
    }

    /// Changes the `ColumnChunk` of a leaf.
    pub fn with_chunk(self, leaf: i16, path: &[i16], value: Thrift) -> Self {
        self.with(&[&[4, 0, 1, leaf], path].concat(), value)
    }

    pub fn bytes(&self) -> Vec<u8> {
        let footer = self.footer.bytes();
        [&self.data[..], &footer, &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat()
    }
}

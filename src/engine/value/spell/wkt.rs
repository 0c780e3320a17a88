//! Well-known binary as well-known text.

use std::fmt::Write;

use crate::engine::format::MAX_NESTING;

const NAMES: [&str; 7] =
    ["POINT", "LINESTRING", "POLYGON", "MULTIPOINT", "MULTILINESTRING", "MULTIPOLYGON", "GEOMETRYCOLLECTION"];

/// `None` unless the bytes are exactly one ISO WKB geometry.
pub fn from_wkb(bytes: &[u8]) -> Option<String> {
    let mut reader = Reader { rest: bytes, is_little_endian: true, dimensions: 2, text: String::new() };
    reader.geometry(None, 0)?;
    reader.rest.is_empty().then_some(reader.text)
}

struct Reader<'a> {
    rest: &'a [u8],
    is_little_endian: bool,
    dimensions: usize,
    text: String,
}

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let mut bytes: [u8; N] = self.rest.split_off(..N)?.try_into().ok()?;
        if !self.is_little_endian {
            bytes.reverse();
        }
        Some(bytes)
    }

    /// The members of a multi-geometry must be of the type `member`, and are not named.
    fn geometry(&mut self, member: Option<u32>, depth: usize) -> Option<()> {
        let [order @ (0 | 1)] = self.take()? else { return None };
        self.is_little_endian = order == 1;
        let code = u32::from_le_bytes(self.take()?);
        let (kind, (suffix, dimensions)) =
            (code % 1000, *[("", 2), (" Z", 3), (" M", 3), (" ZM", 4)].get(code as usize / 1000)?);
        let name = NAMES.get((kind as usize).checked_sub(1)?)?;
        self.dimensions = dimensions;
        match member {
            _ if depth > MAX_NESTING => return None,
            Some(expected) if expected != kind => return None,
            Some(_) => {}
            None => self.text.extend([name, suffix, " "]),
        }
        match kind {
            1 => self.point(),
            2 => self.sequence(Self::position),
            3 => self.sequence(|reader| reader.sequence(Self::position)),
            _ => self.sequence(|reader| reader.geometry((kind < 7).then_some(kind - 3), depth + 1)),
        }
    }

    /// An empty point is stored as NaNs.
    fn point(&mut self) -> Option<()> {
        let start = self.text.len();
        self.text.push('(');
        self.position()?;
        if self.text[start + 1..].split(' ').all(|number| number == "NaN") {
            self.text.replace_range(start.., "EMPTY");
        } else {
            self.text.push(')');
        }
        Some(())
    }

    fn position(&mut self) -> Option<()> {
        for axis in 0..self.dimensions {
            let (number, gap) = (f64::from_le_bytes(self.take()?), if axis == 0 { "" } else { " " });
            let mut digits = zmij::Buffer::new();
            write!(self.text, "{gap}{}", digits.format(number).trim_end_matches(".0")).ok()?;
        }
        Some(())
    }

    fn sequence(&mut self, item: impl Fn(&mut Self) -> Option<()>) -> Option<()> {
        let count = u32::from_le_bytes(self.take()?);
        for index in 0..count {
            self.text.push_str(if index == 0 { "(" } else { ", " });
            item(self)?;
        }
        self.text.push_str(if count == 0 { "EMPTY" } else { ")" });
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wkb(code: u32, count: Option<u32>, rest: &[u8]) -> Vec<u8> {
        [&[0][..], &code.to_be_bytes(), &count.map_or(vec![], |count| count.to_be_bytes().to_vec()), rest].concat()
    }

    fn numbers(numbers: &[f64]) -> Vec<u8> {
        numbers.iter().flat_map(|number| number.to_be_bytes()).collect()
    }

    #[test]
    fn geometries_are_spelled_as_the_standard_does() {
        let point = wkb(1, None, &numbers(&[30.0, 10.5]));
        let empty = wkb(1, None, &numbers(&[f64::NAN; 2]));
        let line = wkb(1002, Some(2), &numbers(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]));
        let points = wkb(4, Some(2), &[&point[..], &empty].concat());
        let all = wkb(7, Some(3), &[points, line, wkb(3, Some(0), &[])].concat());

        assert_eq!(from_wkb(&point).unwrap(), "POINT (30 10.5)");
        assert_eq!(
            from_wkb(&all).unwrap(),
            "GEOMETRYCOLLECTION (MULTIPOINT ((30 10.5), EMPTY), LINESTRING Z (1 2 3, 4 5 6), POLYGON EMPTY)"
        );
        assert_eq!(from_wkb(&point[..point.len() - 1]), None);
        assert_eq!(from_wkb(&wkb(2, Some(u32::MAX), &[])), None);
    }
}

//! Finding text in any case, the same way for a search and for its marks.

use std::ops::Range;

/// Text to look for.
#[derive(Clone, Debug, PartialEq)]
pub struct Needle(String);

/// Letter by letter, so that a part of a text folds as the whole does.
fn fold(letter: char) -> impl Iterator<Item = char> {
    letter.to_lowercase().map(|lower| if lower == 'ς' { 'σ' } else { lower })
}

/// The text with no differences of case.
pub fn folded(text: &str) -> String {
    text.chars().flat_map(fold).collect()
}

impl Needle {
    /// `None` for empty text, which is in everything.
    pub fn new(text: &str) -> Option<Self> {
        (!text.is_empty()).then(|| Self(folded(text)))
    }

    /// In lower case.
    pub fn text(&self) -> &str {
        &self.0
    }

    /// Where it first is in some UTF-8.
    pub fn find(&self, text: &[u8]) -> Option<Range<usize>> {
        if self.0.is_ascii() { self.find_ascii(text) } else { self.find_letters(str::from_utf8(text).ok()?) }
    }

    /// Every place where it is, none of which overlap.
    pub fn find_all(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let after = move |start: usize| {
            self.find(&text.as_bytes()[start..]).map(|found| start + found.start..start + found.end)
        };
        std::iter::successors(after(0), move |last| after(last.end))
    }

    fn find_ascii(&self, text: &[u8]) -> Option<Range<usize>> {
        let needle = self.0.as_bytes();
        let starts = memchr::memchr2_iter(needle[0], needle[0].to_ascii_uppercase(), text);
        starts
            .map(|start| start..start + needle.len())
            .find(|place| text.get(place.clone()).is_some_and(|part| part.eq_ignore_ascii_case(needle)))
    }

    fn find_letters(&self, text: &str) -> Option<Range<usize>> {
        text.char_indices().find_map(|(start, _)| Some(start..start + self.length_at_start(&text[start..])?))
    }

    /// How many bytes of `text` spell the needle, if it starts so.
    fn length_at_start(&self, text: &str) -> Option<usize> {
        let mut wanted = self.0.chars();
        for (start, letter) in text.char_indices() {
            if !fold(letter).all(|lower| wanted.next().is_none_or(|wanted| wanted == lower)) {
                return None;
            }
            if wanted.as_str().is_empty() {
                return Some(start + letter.len_utf8());
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_are_those_of_the_text_as_it_was_written() {
        for (needle, text, found) in [
            ("aB", "Ab aab b", &["Ab", "ab"][..]),
            ("größe", "GRÖSSE, GRÖßE", &["GRÖßE"]),
            ("οδος", "ΟΔΟΣ οδος", &["ΟΔΟΣ", "οδος"]),
            ("ⱥ", "İȺé", &["Ⱥ"]),
            ("aa", "aaa", &["aa"]),
            ("éa", "é", &[]),
        ] {
            let places: Vec<_> = Needle::new(needle).unwrap().find_all(text).map(|place| &text[place]).collect();
            assert_eq!(places, found, "{needle}");
        }
    }
}

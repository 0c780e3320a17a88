//! The names in `readers/verdicts.json`, as a user would say them.

/// A name that is words already stays as it is.
pub fn in_words(feature: &str) -> String {
    let upper = |name: &str| name.to_uppercase().replace("FIXED", "FIXED_LEN_BYTE_ARRAY");
    let spaced = |name: &str| name.replace('_', " ");
    match feature.split('.').collect::<Vec<_>>()[..] {
        ["codec", "lz4_hadoop"] => "LZ4 compression in Hadoop's framing".to_owned(),
        ["codec", codec] => format!("{} compression", upper(codec)),
        [page, ..] if page.starts_with("list_page_") => format!("a list of {}", in_words(&feature["list_".len()..])),
        ["pandas_timestamp", unit, _] => format!("{}, from pandas", in_words(&format!("timestamp.{unit}.utc"))),
        [page, encoding, rest] if page.starts_with("page_") => {
            let cases = [("_large_steps", ", with large steps"), ("_no_nulls", ", without nulls")];
            let case = cases.into_iter().find_map(|(suffix, words)| Some((rest.strip_suffix(suffix)?, words)));
            let (physical, case) = case.unwrap_or((rest, ""));
            format!("{} as {} in {} pages{case}", upper(physical), upper(encoding), &page["page_".len()..])
        }
        [kind @ ("time" | "timestamp"), unit, zone] => {
            format!("{} in {}, {}", upper(kind), unit.replace('u', "µ"), if zone == "utc" { "UTC" } else { zone })
        }
        ["int96", "us"] => "INT96".to_owned(),
        ["int96", "ns"] => "INT96 with nanoseconds".to_owned(),
        ["date", "modern"] => "DATE".to_owned(),
        [kind @ ("int96" | "date"), when] => format!("{} {}", upper(kind), spaced(when).replace("year", "in the year")),
        [kind, "max"] => format!("{} up to its maximum", upper(kind)),
        ["decimal", "precision_50"] => "DECIMAL of more than 38 digits".to_owned(),
        ["decimal", "short"] => "DECIMAL".to_owned(),
        ["decimal", physical] => format!("DECIMAL as {}", upper(physical)),
        ["unknown", "all_null"] | ["arrow_hint", "null"] => "the type UNKNOWN, for a column of nulls".to_owned(),
        ["nested", "map_repeated_key"] => "a map with a repeated key".to_owned(),
        ["nested", "nulls_beside_struct"] => "nulls in whole numbers, in a file with structs or maps".to_owned(),
        ["nested", shape] => format!("a {}{}", spaced(shape), if shape.contains('_') { "s" } else { "" }),
        ["names", "empty"] => "a column without a name".to_owned(),
        ["fixed_ending_in_zero"] => "FIXED_LEN_BYTE_ARRAY that ends in a zero byte".to_owned(),
        ["names", "duplicate"] => "columns of one name".to_owned(),
        ["names", "differ_by_case"] => "names that differ only by case".to_owned(),
        ["names", "dot_beside_struct"] => "a dotted name that is also a struct's field".to_owned(),
        ["arrow_hint", "malformed"] => "a malformed ARROW:schema".to_owned(),
        ["arrow_hint", "dictionary", encoding] => format!("a categorical column as {}", upper(encoding)),
        ["arrow_hint", "duration" | "pandas_duration"] => "a duration, which only ARROW:schema declares".to_owned(),
        ["arrow_hint", offset] => format!("a time zone that is an {}", spaced(offset)),
        ["writer", "padded_int96"] => "INT96 with nulls, in pages that fastparquet padded".to_owned(),
        ["writer", "pandas_categories_v2"] => "a categorical column in v2 pages, from pandas".to_owned(),
        ["writer", "pandas_date"] => "DATE, from pandas".to_owned(),
        ["writer", "several_v2_pages"] => "whole numbers with nulls, in several v2 pages of a chunk".to_owned(),
        ["writer", "full_lists_v2"] => "a v2 page of lists without nulls".to_owned(),
        ["writer", "time_beyond_a_day"] => "a duration of over a day, stored as TIME".to_owned(),
        ["writer", "mixed_text"] => "text in both dictionary and PLAIN pages".to_owned(),
        ["writer", "decimal_without_scale"] => "DECIMAL without a scale".to_owned(),
        ["writer", "empty_dictionary"] => "an empty, uncompressed dictionary page".to_owned(),
        ["writer", "wide_deltas"] => "INT32 with deltas of more than 32 bits".to_owned(),
        ["writer", "encrypted_column"] => "an encrypted column, without its key".to_owned(),
        [name] if !name.contains([' ', '_']) => upper(name),
        ["zero_rows"] => "a file without rows".to_owned(),
        _ => feature.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_become_words() {
        for (feature, words) in [
            ("page_v2.delta_byte_array.fixed", "FIXED_LEN_BYTE_ARRAY as DELTA_BYTE_ARRAY in v2 pages"),
            (
                "page_v1.delta_binary_packed.int64_large_steps",
                "INT64 as DELTA_BINARY_PACKED in v1 pages, with large steps",
            ),
            ("timestamp.ns.utc", "TIMESTAMP in ns, UTC"),
            ("int96.year_9999", "INT96 in the year 9999"),
            ("date.before_1582", "DATE before 1582"),
            ("nested.list_of_map", "a list of maps"),
            ("float16", "FLOAT16"),
            ("DECIMAL as BYTE_ARRAY", "DECIMAL as BYTE_ARRAY"),
        ] {
            assert_eq!(in_words(feature), words);
        }
    }
}

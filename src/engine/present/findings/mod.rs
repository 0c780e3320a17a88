//! Puts observations into words.

mod rules;

use super::words::distrust_words;
use crate::engine::analysis::{FooterRemedy, Observation, Topic};
use crate::engine::format::Metadata;
use crate::engine::value::CalendarSign;
use crate::model::units::{count, counted, percent};
use crate::model::{Finding, InspectError, units};

pub fn finding(metadata: &Metadata, observation: &Observation) -> Finding {
    let Observation { ref topic, severity, ref leaves, place, effect } = *observation;
    let rule = rule(topic);
    Finding {
        code: rule.code.to_owned(),
        severity,
        title: rule.title.to_owned(),
        evidence: evidence(metadata, topic, leaves.len() as u64),
        consequence: rule.consequence.to_owned(),
        fix: fix(topic, rule.fix),
        columns: leaves.iter().map(|leaf| metadata.leaf(*leaf).path.clone()).collect(),
        place,
        is_inferred: matches!(topic, Topic::IdentifierAsFloat { .. }),
        effect,
    }
}

fn rule(topic: &Topic) -> rules::Rule {
    match topic {
        Topic::AllDistinct { .. } => rules::ALL_DISTINCT,
        Topic::Abandoned { .. } => rules::ABANDONED,
        Topic::CodecGainsNothing(_) => rules::CODEC_GAINS_NOTHING,
        Topic::WeakCodec(_) => rules::WEAK_CODEC,
        Topic::Uncompressed { .. } => rules::UNCOMPRESSED,
        Topic::TinyGroups { .. } => rules::TINY_GROUPS,
        Topic::GiantGroup { .. } => rules::GIANT_GROUP,
        Topic::OversizedFooter { .. } => rules::OVERSIZED_FOOTER,
        Topic::NoStatistics { .. } => rules::NO_STATISTICS,
        Topic::BoundsTooLong { .. } => rules::BOUNDS_TOO_LONG,
        Topic::NoPageIndex { .. } => rules::NO_PAGE_INDEX,
        Topic::Inconsistent(_) => rules::INCONSISTENT,
        Topic::Damage(_) => rules::DAMAGED_PAGES,
        Topic::Untrusted(_) => rules::UNTRUSTED,
        Topic::Int96 => rules::INT96,
        Topic::LegacyCalendar { .. } => rules::LEGACY_CALENDAR,
        Topic::NamesCollide { .. } => rules::NAMES_COLLIDE,
        Topic::IdentifierAsFloat { .. } => rules::IDENTIFIER_AS_FLOAT,
    }
}

fn fix(topic: &Topic, usual: &str) -> String {
    match *topic {
        Topic::TinyGroups { good_rows, .. }
        | Topic::GiantGroup { good_rows, .. }
        | Topic::OversizedFooter { remedy: FooterRemedy::Regroup { good_rows }, .. } => {
            let rows = counted(good_rows, "row");
            format!("{usual} For rows of this size, aim for {rows} (row_group_size={good_rows} in pyarrow).")
        }
        Topic::OversizedFooter { remedy: FooterRemedy::DropEntries, .. } => {
            "Keep the large values out of the key/value metadata.".to_owned()
        }
        Topic::OversizedFooter { remedy: FooterRemedy::Split, .. } => {
            "Split the columns or the rows over several files.".to_owned()
        }
        _ => usual.to_owned(),
    }
}

fn evidence(metadata: &Metadata, topic: &Topic, columns: u64) -> String {
    let of_the_file = |size| format!("{} ({} of the file)", units::bytes(size), percent(size, metadata.file_size()));
    let columns = counted(columns, "column");
    match *topic {
        Topic::AllDistinct { entries, values, index_bytes } => format!(
            "{} entries serve {} values. The indices take about {}.",
            count(entries),
            count(values),
            of_the_file(index_bytes)
        ),
        Topic::Abandoned { chunks, of, bytes } => format!(
            "{} of {} fell back to another encoding. They take about {}.",
            count(chunks),
            counted(of, "dictionary chunk"),
            of_the_file(bytes)
        ),
        Topic::CodecGainsNothing(sizes) | Topic::WeakCodec(sizes) => {
            format!("{} compress to {}.", units::bytes(sizes.raw), of_the_file(sizes.stored))
        }
        Topic::Uncompressed { bytes } => format!("{} are stored without a codec.", of_the_file(bytes)),
        Topic::TinyGroups { mean_rows, mean_chunk_bytes, .. } => format!(
            "{} hold {} each on average, and a chunk {} before compression.",
            counted(metadata.groups() as u64, "group"),
            counted(mean_rows, "row"),
            units::bytes(mean_chunk_bytes)
        ),
        Topic::GiantGroup { group, raw_bytes, .. } => {
            let rows = counted(metadata.rows_in(group), "row");
            format!("Group {group} holds {rows} and {} before compression.", units::bytes(raw_bytes))
        }
        Topic::OversizedFooter { entry_bytes, .. } => format!(
            "It takes {} for {}; {} of that is key/value metadata.",
            of_the_file(metadata.footer().stored_len()),
            counted(metadata.chunks().count() as u64, "chunk"),
            units::bytes(entry_bytes)
        ),
        Topic::NoStatistics { chunks, bytes } | Topic::BoundsTooLong { chunks, bytes } => {
            format!("They are missing from {}, {} in all.", counted(chunks, "chunk"), of_the_file(bytes))
        }
        Topic::NoPageIndex { chunks, largest } => {
            format!(
                "It is missing from {}, of which the largest takes {}.",
                counted(chunks, "chunk"),
                units::bytes(largest)
            )
        }
        Topic::Inconsistent(ref problems) => problems.iter().map(InspectError::sentence).collect::<Vec<_>>().join(" "),
        Topic::Damage(ref error) => error.sentence(),
        Topic::Untrusted(why) => format!("For {columns}, {}.", distrust_words(why)),
        Topic::Int96 => format!("INT96 is the physical type of {columns}, at 12 bytes a value."),
        Topic::LegacyCalendar { sign, are_recent } => {
            let outlook = if are_recent { "show no value that old" } else { "do not rule out values that old" };
            format!("The metadata holds {}, and the statistics {outlook}.", sign_words(sign))
        }
        Topic::NamesCollide { is_exact } => {
            format!("{columns} have the same name or path{}.", if is_exact { "" } else { ", but for case or nesting" })
        }
        Topic::IdentifierAsFloat { is_rounded } => {
            let reach = if is_rounded { ", and the values reach the range where floats skip integers" } else { "" };
            format!("The name suggests an identifier, the type is a float, and no bound has a fraction{reach}.")
        }
    }
}

fn sign_words(sign: CalendarSign) -> &'static str {
    match sign {
        CalendarSign::Entry(key) => key,
        CalendarSign::OldVersion => "the version of a Spark that always used it",
        CalendarSign::NoVersion => "Spark's schema but no version, as before Spark 2.4.6",
    }
}

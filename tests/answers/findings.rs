use arrow_array::{Date32Array, Float64Array, StructArray, TimestampMicrosecondArray};
use futures::executor::block_on;
use parquet::basic::Compression;
use parquet::file::properties::EnabledStatistics;
use parquet::file::statistics::Statistics;
use parquet_inspector::engine::Collector;
use parquet_inspector::model::Severity::{self, Note, Problem, Warning};
use parquet_inspector::model::{Finding, Place, Query};

use crate::fixtures::*;

fn findings(file: &[u8]) -> Vec<Finding> {
    block_on(open(file).findings(&Collector::default())).unwrap()
}

fn find(code: &str, file: &[u8]) -> Option<Finding> {
    findings(file).into_iter().find(|finding| finding.code == code)
}

#[track_caller]
fn check(code: &str, severity: Severity, columns: &[&str], [raises, near_miss]: [Vec<u8>; 2]) -> Finding {
    let finding = find(code, &raises).expect("the first file raises it");
    assert_eq!(finding.severity, severity);
    assert_eq!(finding.columns, columns);
    assert_eq!(find(code, &near_miss), None);
    finding
}

#[test]
fn a_small_healthy_file_has_nothing_above_a_note() {
    let columns = [("id", integers(0..5000)), ("kind", texts((0..5000).map(|row| ["a", "b", "c"][row % 3])))];
    for options in [usual(), plain(), without_index(usual()), in_groups_of(1000)] {
        assert!(findings(&write(columns.clone(), options)).iter().all(|finding| finding.severity == Note));
    }
}

#[test]
fn a_dictionary_of_distinct_values_is_named() {
    let files = [20_000, 18_000].map(|kinds| write([("n", integers((0..20_000).map(|row| row % kinds)))], usual()));
    let finding = check("dictionary_all_distinct", Note, &["n"], files);
    assert!(finding.evidence.starts_with("20,000 entries serve 20,000 values."), "{}", finding.evidence);
}

#[test]
fn an_abandoned_dictionary_is_named() {
    let files =
        [300_000, 500_000].map(|limit| write([("n", noise(50_000))], usual().set_dictionary_page_size_limit(limit)));
    assert_eq!(check("dictionary_abandoned", Warning, &["n"], files).place, Place::Column(0));
}

#[test]
fn a_codec_that_gains_nothing_is_named() {
    let files = [noise(20_000), integers(0..20_000)]
        .map(|values| write([("n", values)], usual().set_dictionary_enabled(false)));
    check("codec_gains_nothing", Note, &["n"], files);
}

#[test]
fn uncompressed_columns_are_named_once_they_matter() {
    check("uncompressed", Warning, &["n"], [140_000, 3900].map(|rows| write([("n", integers(0..rows))], plain())));
}

#[test]
fn many_tiny_row_groups_are_found() {
    check("tiny_row_groups", Warning, &[], [400, 90].map(|rows| write([("n", integers(0..rows))], in_groups_of(10))));
}

#[test]
fn a_giant_row_group_is_found() {
    let file = write([("n", integers(0..20))], in_groups_of(10));
    let files = [512, 511]
        .map(|mib| edit_chunks(&file, |chunk, group| chunk.set_total_uncompressed_size(group as i64 * (mib << 20))));
    assert_eq!(check("giant_row_group", Warning, &[], files).place, Place::RowGroup(1));
}

#[test]
fn an_oversized_footer_is_found() {
    let files = [1 << 20, 60_000].map(|len| write([("n", integers(0..9))], with_entry("blob", &"x".repeat(len))));
    check("oversized_footer", Warning, &[], files);
}

#[test]
fn only_columns_without_statistics_are_named() {
    let files = [EnabledStatistics::None, EnabledStatistics::Chunk].map(|level| {
        write([("a", noise(5000)), ("b", noise(5000))], usual().set_column_statistics_enabled("b".into(), level))
    });
    check("no_statistics", Note, &["b"], files);
}

#[test]
fn a_missing_page_index_is_found() {
    check(
        "no_page_index",
        Note,
        &[],
        [without_index(plain()), plain()].map(|options| write([("n", noise(40_000))], options)),
    );
}

#[test]
fn text_bounds_of_old_writers_are_untrusted() {
    let file = |writer: &str| {
        write([("n", integers(0..2)), ("s", texts(["a", "é"]))], usual().set_created_by(writer.to_owned()))
    };
    for writers in [
        ["parquet-mr version 1.9.0 (build x)", "parquet-mr version 1.10.0 (build x)"],
        ["parquet-mr (build x)", "parquet-rs version 1.0.0"],
        ["parquet-cpp version 1.2.9", "parquet-cpp version 1.3.0"],
    ] {
        check("untrusted_statistics", Warning, &["s"], writers.map(file));
    }
}

#[test]
fn int96_is_named() {
    check(
        "int96",
        Warning,
        &["at"],
        [int96_file(), write([("at", array(TimestampMicrosecondArray::from(vec![0])))], usual())],
    );
}

#[test]
fn sparks_legacy_calendar_matters_only_for_old_dates() {
    let file = |key, day| write([("day", array(Date32Array::from(vec![day])))], with_entry(key, ""));
    let marker = "org.apache.spark.legacyDateTime";
    check("legacy_calendar", Warning, &["day"], [file(marker, -200_000), file("other", -200_000)]);
    let by_spark = |version| {
        write([("day", array(Date32Array::from(vec![-200_000])))], with_entry("org.apache.spark.version", version))
    };
    check("legacy_calendar", Warning, &["day"], ["2.4.8", "3.0.0"].map(by_spark));
    assert_eq!(find("legacy_calendar", &file(marker, 0)).unwrap().severity, Note);
}

#[test]
fn names_collide_by_case_by_dots_or_exactly() {
    let file = |names: &[&str]| write(names.iter().map(|name| (*name, integers([1]))), usual());
    check("names_collide", Warning, &["id", "ID"], [file(&["id", "n", "ID"]), file(&["id", "id2"])]);
    assert_eq!(find("names_collide", &file(&["ID", "id", "id"])).unwrap().severity, Problem);
    let inner = array(StructArray::try_from(vec![("b", integers([1]))]).unwrap());
    let files = ["a.b", "b"].map(|name| write([(name, integers([1])), ("a", inner.clone())], usual()));
    assert_eq!(files.map(|file| find("names_collide", &file).is_some()), [true, false]);
}

#[test]
fn an_identifier_as_float_is_marked_as_inferred() {
    let file = |name, value| write([(name, array(Float64Array::from(vec![1.0, value])))], usual());
    assert!(check("identifier_as_float", Warning, &["userId"], [file("userId", 7.0), file("paid", 7.0)]).is_inferred);
    check("identifier_as_float", Problem, &["id"], [file("id", 1e17), file("id", 1.5)]);
}

#[test]
fn a_chunk_outside_the_file_ranks_first() {
    let file = write([("n", integers(0..400))], in_groups_of(10));
    let broken = edit_chunks(&file, |chunk, _| chunk.set_total_compressed_size(1 << 30));
    assert_eq!(findings(&broken)[0].code, "inconsistent_footer");
    check("inconsistent_footer", Problem, &[], [broken, file]);
}

#[test]
fn spark_without_a_version_used_the_legacy_calendar() {
    let file = |key| write([("day", array(Date32Array::from(vec![-200_000])))], with_entry(key, "{}"));
    check("legacy_calendar", Warning, &["day"], ["org.apache.spark.sql.parquet.row.metadata", "other"].map(file));
}

#[test]
fn random_bytes_that_are_stored_uncompressed_are_left_alone() {
    assert_eq!(find("uncompressed", &write([("n", noise(200_000))], plain())), None);
}

#[test]
fn a_writer_that_drops_long_bounds_is_not_told_to_write_statistics() {
    let options = usual().set_created_by("parquet-cpp-arrow version 27.0.0".to_owned());
    let file = write(
        [("text", texts((0..40).map(|row| format!("{row:05}").repeat(2000))))],
        options.set_compression(Compression::UNCOMPRESSED).set_max_row_group_row_count(Some(20)),
    );
    let file =
        edit_chunks(&file, |chunk, _| chunk.set_statistics(Statistics::byte_array(None, None, None, Some(0), false)));

    assert!(find("bounds_too_long", &file).is_some());
    assert_eq!(find("no_statistics", &file), None);
}

#[test]
fn a_float_without_bounds_is_not_taken_for_an_identifier() {
    let options = usual().set_statistics_enabled(EnabledStatistics::None);
    assert_eq!(
        find("identifier_as_float", &write([("cost_by_id", array(Float64Array::from(vec![0.5])))], options)),
        None
    );
}

#[test]
fn damage_that_verify_has_met_leads_the_findings() {
    let file = replace(write([("s", texts(["intact"]))], plain()), b"\x06\0\0\0intact", b"\xFF\0\0\0intact");
    let (file, task) = (open(&file), Collector::default());

    block_on(file.view(&Query::Verify, &task)).unwrap();

    assert_eq!(block_on(file.findings_so_far(&task)).unwrap()[0].code, Finding::DAMAGED_PAGES);
}

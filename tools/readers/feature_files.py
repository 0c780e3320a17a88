"""One tiny table for each feature of the format, and how to write it."""

# mypy: disable-error-code="import-untyped,import-not-found"

import base64
from collections.abc import Callable, Iterator
from functools import partial
from operator import mul
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

Feature = tuple[str, pa.Table, dict[str, Any]]  # Name, values, writer options.

DEFAULTS: dict[str, Any] = {"store_schema": False, "data_page_version": "1.0", "compression": "none"}


def by_pyarrow(table: pa.Table, path: Path, hint: str | None = None, **options: Any) -> None:
    with pq.ParquetWriter(path, table.schema, **DEFAULTS | options) as writer:
        writer.write_table(table)
        if hint:
            writer.add_key_value_metadata({"ARROW:schema": hint})


def by_pandas(table: pa.Table, path: Path) -> None:
    table.to_pandas().to_parquet(path)


def by_fastparquet(table: pa.Table, path: Path, **options: Any) -> None:
    import fastparquet

    fastparquet.write(str(path), table.to_pandas(), **options)


def as_duration(table: pa.Table, path: Path) -> None:
    by_fastparquet(pa.table({"x": table["x"].cast("int64").cast("duration[us]")}), path)


def by_duckdb_v2(table: pa.Table, path: Path) -> None:
    import duckdb

    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    db.register("source", table)
    db.execute("COPY source TO ? (FORMAT parquet, PARQUET_VERSION v2)", [str(path)])


def with_damage(table: pa.Table, path: Path, **options: Any) -> None:
    by_pyarrow(table, path, **options)
    path.write_bytes(path.read_bytes().replace(b"intact", b"broken"))


def without_scale(table: pa.Table, path: Path) -> None:
    import fastparquet

    by_pyarrow(table, path)
    stored, footer = path.read_bytes(), fastparquet.ParquetFile(str(path)).fmd
    del footer.schema[1].scale, footer.schema[1].logicalType
    changed = bytes(footer.to_bytes())
    data = stored[: -8 - int.from_bytes(stored[-8:-4], "little")]
    path.write_bytes(data + changed + len(changed).to_bytes(4, "little") + b"PAR1")


def with_encryption(table: pa.Table, path: Path) -> None:
    from pyarrow.parquet import encryption

    class OpenVault(encryption.KmsClient):  # type: ignore[misc]
        def wrap_key(self, key: bytes, _: str) -> bytes:
            return base64.b64encode(key)

    keys = encryption.EncryptionConfiguration(footer_key="footer", column_keys={"key": ["x"]}, plaintext_footer=True)
    factory = encryption.CryptoFactory(lambda _: OpenVault())
    by_pyarrow(table, path, encryption_properties=factory.file_encryption_properties(encryption.KmsConnectionConfig(), keys))


def write(table: pa.Table, path: Path, by: Callable[..., None] = by_pyarrow, **options: Any) -> None:
    by(table, path, **options)


def features() -> Iterator[Feature]:
    def one(name: str, values: Any, kind: pa.DataType | None = None, **options: Any) -> Feature:
        array = pa.array(values)
        return name, pa.table({"x": array.cast(kind) if kind else array}), options

    def series(make: Callable[[int], Any], kind: pa.DataType) -> pa.Array:
        return pa.array([None if i % 7 == 3 else make(i * i % 101 - 50) for i in range(300)], kind)

    physical = {
        "boolean": series(lambda n: n > 0, pa.bool_()), "int32": series(lambda n: n * 1001, pa.int32()),
        "int64": series(lambda n: 2**53 + n, pa.int64()), "float": series(lambda n: n / 4, pa.float32()),
        "double": series(lambda n: n / 10, pa.float64()), "byte_array": series("é{}".format, pa.string()),
        "fixed": series(lambda n: b"k%04d" % n, pa.binary(5)),
    }  # fmt: skip
    for codec in ("none", "snappy", "gzip", "brotli", "zstd", "lz4_raw", "lz4_hadoop"):
        yield one(f"codec.{codec}", list(range(300)), compression=codec)
    for encoding, kinds in {
        "plain": list(physical), "rle": ["boolean"], "delta_binary_packed": ["int32", "int64"],
        "plain_dictionary": list(physical)[1:], "rle_dictionary": list(physical)[1:],
        "delta_length_byte_array": ["byte_array"], "delta_byte_array": ["byte_array", "fixed"],
        "byte_stream_split": ["int32", "int64", "float", "double", "fixed"],
    }.items():  # fmt: skip
        options: dict[str, Any] = {"use_dictionary": False, "column_encoding": encoding.upper()}
        if encoding.endswith("dictionary"):
            options = {"version": "1.0" if encoding == "plain_dictionary" else "2.6"}
        for kind in kinds:
            for page in (1, 2):
                name = f"page_v{page}.{encoding}.{kind}"
                yield one(name, physical[kind], data_page_version=f"{page}.0", **options)
                lists = pa.ListArray.from_arrays([0, 0, *range(3, 301, 3)], physical[kind])
                yield one(f"list_{name}", lists, data_page_version=f"{page}.0", **options)
    yield one("page_v2.rle.boolean_no_nulls", physical["boolean"].drop_null(), data_page_version="2.0")
    for bits in (32, 64):
        wide = series(partial(mul, 2 ** (bits - 9) + 1), pa.type_for_alias(f"int{bits}"))
        yield one(f"page_v1.delta_binary_packed.int{bits}_large_steps", wide, use_dictionary=False,
                  column_encoding="DELTA_BINARY_PACKED")  # fmt: skip
    yield one("page_v2.zstd", physical["int64"], data_page_version="2.0", compression="zstd", use_dictionary=False)
    yield one("page_v2.snappy_left_uncompressed", [1, 2], data_page_version="2.0", compression="snappy")
    for name, by in {"checksum.valid": by_pyarrow, "checksum.mismatch": with_damage}.items():
        yield one(name, ["intact"], by=by, write_page_checksum=True, write_statistics=False, use_dictionary=False)
    for unit, digits in {"ms": "123", "us": "123456", "ns": "123456789"}.items():
        moment, ticks = f"2023-11-14 22:13:20.{digits}", 3723 * 10 ** len(digits) + int(digits)
        clock = pa.array([ticks], pa.time32(unit) if unit == "ms" else pa.time64(unit))
        yield one(f"timestamp.{unit}.local", [moment], pa.timestamp(unit))
        yield one(f"timestamp.{unit}.utc", [moment + "Z"], pa.timestamp(unit, "UTC"))
        yield one(f"pandas_timestamp.{unit}.utc", [moment + "Z"], pa.timestamp(unit, "UTC"), by=by_pandas)
        yield one(f"time.{unit}.local", clock)
        yield one(f"time.{unit}.utc", clock, write_time_adjusted_to_utc=True)
    for name, moment in {"us": "2023-11-14 22:13:20.123456", "ns": "2023-11-14 22:13:20.123456789",
                         "year_1": "0001-01-01", "year_9999": "9999-12-31"}.items():  # fmt: skip
        stamp = pa.timestamp("ns" if name == "ns" else "us")
        yield one(f"int96.{name}", [moment], stamp, use_deprecated_int96_timestamps=True)
    for name, day in {"modern": "2023-11-14", "before_1582": "1500-03-01", "year_9999": "9999-12-31"}.items():
        yield one(f"date.{name}", [day], pa.date32())
    for bits in (8, 16, 32, 64):
        yield one(f"uint{bits}.max", pa.array([2**bits - 1, 0], f"uint{bits}"))
    for bits in (8, 16):
        yield one(f"int{bits}", pa.array([-(2 ** (bits - 1)), 2 ** (bits - 1) - 1], f"int{bits}"))
    yield one("binary", [b"\x00\xff", b"plain"])
    for name, precision in {"int32": 9, "int64": 18, "fixed": 38, "precision_50": 50}.items():
        text, decimal = ("1234567891" * 5)[: precision - 2] + ".01", pa.decimal256(precision, 2)
        yield one(f"decimal.{name}", [text, "-" + text], decimal, store_decimal_as_integer=precision <= 18)
    yield one("fixed_ending_in_zero", [b"a\x00"], pa.binary(2))
    yield one("float16", [1.5, -0.25], pa.float16())
    yield one("uuid", pa.array([b"\xfe" + bytes(range(1, 16))], pa.uuid()))
    yield one("json", pa.array(['[1,{"a":2}]'], pa.json_()))
    yield one("unknown.all_null", [None, None], compression="snappy")
    yield one("arrow_hint.null", [None, None], compression="snappy", store_schema=True)
    yield one("arrow_hint.duration", [1, 2], pa.duration("us"), store_schema=True)
    yield one("arrow_hint.pandas_duration", [1, 2], pa.duration("us"), by=by_pandas)
    for name, zone in {"offset_of_hours": "+02:00", "offset_with_minutes": "+05:30"}.items():
        yield one(f"arrow_hint.{name}", [1_700_000_000_000_000], pa.timestamp("us", zone), by=by_pandas)
    yield one("writer.pandas_categories_v2", pa.array(["a", None, "b"]).dictionary_encode(), by=by_pandas)
    yield one("writer.mixed_text", list(map(str, range(300))), dictionary_pagesize_limit=100, write_batch_size=50)
    yield one("writer.several_v2_pages", physical["int64"], data_page_version="2.0", max_rows_per_page=100, write_batch_size=50)
    yield one("writer.full_lists_v2", [[1, 2], [3]], data_page_version="2.0")
    yield one("writer.time_beyond_a_day", [10**11], pa.time64("us"), by=as_duration)
    yield one("writer.pandas_date", ["2023-11-14"], pa.date32(), by=by_pandas)
    yield one("decimal.short", ["1.5"], pa.decimal128(9, 2))
    yield one("writer.empty_dictionary", pa.nulls(2, pa.int64()))
    yield one("writer.padded_int96", ["2023-11-14", None], pa.timestamp("ns"), by=by_fastparquet, times="int96")
    yield one("writer.wide_deltas", [2 * 10**9, -2 * 10**9, 2 * 10**9 + 1, 5], pa.int32(), by=by_duckdb_v2)
    yield one("writer.decimal_without_scale", ["7"], pa.decimal128(5, 0), by=without_scale)
    yield one("writer.encrypted_column", [1, 2], by=with_encryption)
    yield "nested.nulls_beside_struct", pa.table({"s": [{"a": 1}, {"a": 2}], "x": [1, None]}), {}
    yield one("nested.list", [[1, None], [], None, [2]])
    yield one("nested.list_of_list", [[[1, 2], []], [[3]]])
    yield one("nested.list_of_struct", [[{"a": 1}, {"a": 2}], [{"a": 3}]])
    yield one("nested.struct", [{"a": 1, "b": "p"}, {"a": 2, "b": "q"}])
    yield one("nested.struct_of_list", [{"a": [1, 2]}, {"a": [3]}])
    yield one("nested.struct_of_struct", [{"a": {"b": 1}}, {"a": {"b": 2}}])
    for name, key in {"nested.map": "j", "nested.map_repeated_key": "k"}.items():
        yield one(name, pa.array([[("k", 1), (key, 2)], [("m", 3)]], pa.map_(pa.string(), pa.int32())))
    pairs, entries = [("k", 1), ("j", 2)], pa.map_(pa.string(), pa.int32())
    yield one("nested.list_of_map", pa.array([[pairs], [pairs, pairs]], pa.list_(entries)))
    yield one("nested.struct_of_map", pa.array([{"a": pairs}], pa.struct({"a": entries})))
    for name, item in {"list": [1, 2], "struct": {"a": 1}}.items():
        yield one(f"nested.map_of_{name}", pa.array([[("k", item)]], pa.map_(pa.string(), pa.array([item]).type)))
    for name, names in {"duplicate": ["x", "x"], "differ_by_case": ["id", "ID"], "space": ["a b", "c"],
                        "comma": ["a,b", "c"], "dot": ["a.b", "c"], "empty": ["", "c"]}.items():  # fmt: skip
        yield f"names.{name}", pa.table([[1], [2]], names=names), {}
    yield "names.dot_beside_struct", pa.table({"a.b": [1], "a": [{"b": 2}]}), {}
    categorical = base64.b64encode(pa.schema({"x": pa.dictionary(pa.int32(), pa.string())}).serialize()).decode()
    for encoding in ("delta_length_byte_array", "delta_byte_array"):
        yield one(f"arrow_hint.dictionary.{encoding}", physical["byte_array"], hint=categorical,
                  use_dictionary=False, column_encoding=encoding.upper())  # fmt: skip
    yield one("arrow_hint.malformed", [1, 2], hint="bm90IGEgc2NoZW1h")
    yield one("zero_rows", pa.array([], pa.int64()))
    yield one("invalid_utf8", pa.array([b"caf\xe9"]).view(pa.string()))

"""Write one tiny Parquet file per feature into DIR and record what each installed reader makes of it."""

# mypy: disable-error-code="import-untyped,import-not-found"

import json
import os
import re
import sys
import textwrap
import time
import uuid
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from decimal import Decimal
from importlib import import_module, metadata, util
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from feature_files import features, write


class Column(NamedTuple):
    name: str
    type: str
    values: list[Any]


Reader = Callable[[str], list[Column]]

COMPARED_ROWS = 3001
FAMILIES = {  # The first pattern to match the start of a reader's type name gives its family.
    "list": r"(large_)?list|array|.*\[\]$", "map": "map|dict", "struct": "struct", "null": '"?null|void',
    "uuid": ".*uuid", "json": ".*json", "duration": "timedelta|duration|interval", "bool": "bool", "decimal": "decimal",
    "instant": r"timestamptz|timestamp with|timestamp_ltz|.*utc|.*tz=|.*time_zone='|datetime64\[\w+, ", "local": "timestamp|datetime",
    "date": "date", "time": "time", "integer": "u?(tiny|small|big)?int", "float": "(half)?float|double",
    "text": "(large_)?str|varchar|categor|enum", "binary": "(large_)?binary|blob|bytes|fixed_size_binary",
}  # fmt: skip


def family(type_name: str) -> str:
    return next((name for name, rule in FAMILIES.items() if re.match(rule, type_name.lower())), "other")


def render(type_name: str, text: str, raw: str, entries: str, plain: str) -> str:
    """Choose the SQL that takes a column out of an engine with no lossy Python conversion."""
    special = {"text": raw, "map": entries} | dict.fromkeys(("list", "struct", "binary", "bool"), plain)
    return special.get(family(type_name), text)


def arrow_columns(table: pa.Table) -> list[Column]:
    def column(name: str, array: pa.ChunkedArray) -> Column:
        if pa.types.is_dictionary(array.type):
            array = array.cast(array.type.value_type)
        if family(str(array.type)) == "instant":
            array = array.cast(pa.timestamp(array.type.unit, "UTC"))
        target = {"text": pa.large_binary(), "duration": pa.int64()}
        target |= dict.fromkeys(("instant", "local", "date", "time"), pa.string())
        return Column(name, str(array.type), array.cast(target.get(family(str(array.type)), array.type)).to_pylist())

    return list(map(column, table.column_names, table.columns))


def read_pyarrow(path: str) -> list[Column]:
    return arrow_columns(pq.read_table(path))


def read_duckdb(path: str) -> list[Column]:
    import duckdb

    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    table = db.read_parquet(path)
    forms = ("#{0}::varchar", "encode(#{0})", "map_entries(#{0})", "#{0}")
    sql = ", ".join(render(str(kind), *forms).format(i + 1) for i, kind in enumerate(table.types))
    rows = db.execute(f"select {sql} from read_parquet(?)", [path]).fetchall()
    return [Column(n, str(t), [row[i] for row in rows]) for i, (n, t) in enumerate(zip(table.columns, table.types))]


def read_polars(path: str) -> list[Column]:
    import polars as pl

    def values(series: pl.Series) -> list[Any]:
        kind = family(str(series.dtype))
        if kind == "duration":
            return series.to_physical().to_list()
        if kind == "instant":
            series = series.dt.convert_time_zone("UTC")
        if kind in ("instant", "local", "date", "time"):
            return series.dt.to_string("iso").to_list()
        return (series.map.entries() if kind == "map" else series).to_list()

    try:
        return [Column(series.name, str(series.dtype), values(series)) for series in pl.read_parquet(path)]
    except pl.exceptions.PanicException as panic:  # It is no Exception.
        raise RuntimeError(panic) from None


def read_fastparquet(path: str) -> list[Column]:
    import fastparquet

    columns = []
    for name, series in fastparquet.ParquetFile(path).to_pandas().items():
        kind, is_missing = str(series.dtype), series.isna()
        if family(kind) == "instant":
            series = series.dt.tz_convert("UTC")
        values = (series.astype("int64") if family(kind) == "duration" else series).tolist()
        values = [None if missing else value for value, missing in zip(values, is_missing)]
        if kind == "object":
            kind = type(next((value for value in values if value is not None), None)).__name__
        values = [list(value.items()) if isinstance(value, dict) else value for value in values]
        columns.append(Column(name, kind.replace("NoneType", "null"), values))
    return columns


def read_fastparquet_apart(path: str) -> list[Column]:
    import_module("fastparquet")  # Loaded once, before the fork.
    with ProcessPoolExecutor(1) as child:  # Some files crash the process.
        return child.submit(read_fastparquet, path).result()


def start_spark(folder: Path) -> Reader:
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    local = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1", "spark.ui.enabled": "false"}
    spark = SparkSession.builder.master("local[1]").config(map=local).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    if not (target := folder / "codec.lz4_hadoop.parquet").exists():  # pyarrow cannot write this codec.
        spark.range(300).toDF("x").write.parquet(str(folder / "lz4"), mode="overwrite", compression="lz4")
        next((folder / "lz4").glob("part-*.parquet")).rename(target)

    def read(path: str) -> list[Column]:
        frame = spark.read.parquet(path)
        fields = [(name, "timestamp_ltz" if kind == "timestamp" else kind) for name, kind in frame.dtypes]
        forms = ("cast(c{0} as string)", "cast(c{0} as binary)", "map_entries(c{0})", "c{0}")
        sql = [render(kind, *forms).format(i) + f" as c{i}" for i, (_, kind) in enumerate(fields)]
        frame = frame.toDF(*(f"c{i}" for i in range(len(fields)))).selectExpr(*sql)
        rows = [row.asDict(recursive=True) for row in frame.collect()]
        return [Column(name, kind, [row[f"c{i}"] for row in rows]) for i, (name, kind) in enumerate(fields)]

    return read


def inner_maps(value: Any) -> Any:
    """Inside a nested value, pyarrow gives a map as a list of tuples, and the others as a dict."""
    if isinstance(value, list) and value and all(isinstance(item, tuple) for item in value):
        value = dict(value)
    if isinstance(value, dict):
        return {key: inner_maps(item) for key, item in value.items()}
    return [inner_maps(item) for item in value] if isinstance(value, list) else value


def plain(value: Any) -> Any:
    """For bytes, times and numpy's scalars inside a nested value."""
    if isinstance(value, (bytes, bytearray)):
        return value.hex()
    return value.item() if hasattr(value, "item") else str(value)


def canonical(value: Any, kind: str) -> str | Decimal | None:
    """Reduce a value to a form that keeps every digit and byte but no reader's formatting."""
    # pandas has one marker for a null and for NaN.
    if value is None or (kind == "float" and str(value).lower() == "nan"):
        return None
    if isinstance(value, (bytes, bytearray)):
        return str(uuid.UUID(bytes=bytes(value))) if kind == "uuid" else value.decode(errors="backslashreplace")
    if kind in ("integer", "float", "decimal") and re.fullmatch(r"[-+.\deE]+", str(value)):
        return Decimal(str(value))
    if isinstance(value, (list, dict)):
        is_pairs = kind == "map" and all(isinstance(entry, (dict, list, tuple)) for entry in value)
        entries = [list(e.values()) if isinstance(e, dict) else e for e in value] if kind == "map" else value
        entries = [list(map(inner_maps, entry)) for entry in entries] if is_pairs else inner_maps(entries)
        return json.dumps(entries, separators=(",", ":"), default=plain, sort_keys=True)
    if kind in ("instant", "local", "date", "time"):
        text = re.sub(r"^0 days |(Z|\+00(:00)?)$", "", str(value))
        return re.sub(r"\.0+$|(\.\d*[1-9])0+$", r"\1", text).removesuffix(" 00:00:00")
    return str(value)


def stored_values(column: pa.ChunkedArray) -> list[Any] | None:
    """Of the types that some readers leave as they are stored."""
    stored = {"time32": pa.int32(), "time64": pa.int64(), "halffloat": pa.binary(2)}.get(str(column.type).split("[")[0])
    return column.combine_chunks().view(stored).to_pylist() if stored else None


def judge(feature: str, table: pa.Table, read: Reader, path: Path) -> tuple[str, str]:
    try:
        got = read(str(path))
    except BrokenExecutor:
        return "refuses", "the process crashes"
    except Exception as error:  # noqa: BLE001 - Any error is a refusal.
        causes = re.findall(r"Caused by: (?:\w+\.)*(.+)", str(error))
        message = (causes[-1] if causes else f"{type(error).__name__}: {error}").replace(f"{path.parent}/", "")
        return "refuses", textwrap.shorten(message, 110, placeholder=" ...")
    flat_names = table.flatten().column_names
    flattened = flat_names != table.column_names and sorted(flat_names) == sorted(column.name for column in got)
    if flattened:
        got.sort(key=lambda column: flat_names.index(column.name))
    source = table.flatten() if flattened else table
    want = arrow_columns(source)
    if len(got) != len(want):
        return "changes values", f"{len(got)} of {len(want)} columns"
    retyped = [(column, new) for column, new in zip(source.columns, got) if family(new.type) != family(str(column.type))]
    uninterpreted = [new for column, new in retyped if stored_values(column) == new.values]
    for old, new in zip(want, got):
        if new in uninterpreted:
            continue
        if len(old.values) != len(new.values):
            return "changes values", f"{len(new.values)} of {len(old.values)} rows"
        for pair in islice(zip(old.values, new.values), 0, None, 1 + len(old.values) // COMPARED_ROWS):
            before, after = (canonical(value, family(old.type)) for value in pair)
            if before != after:
                return "changes values", f"{before!s:.40} became {after!s:.40} ({new.type})"
    if uninterpreted:
        return "changes type", f"the stored {uninterpreted[0].type}, not interpreted"
    if flattened or [column.name for column in got] != table.column_names:
        return "changes type", "columns become " + ", ".join(column.name for column in got)
    has_int96 = "int96" in feature or (feature == "mixed" and " int96 " in str(pq.read_metadata(path).schema))
    either = {"instant", "local"} if has_int96 else set()  # INT96 does not say which.
    changed = [new for old, new in zip(want, got) if family(new.type) not in {family(old.type), *either}]
    return "changes type" if changed else "reads", (changed or got)[0].type[:40]


def main(folder: Path) -> None:
    os.environ["TZ"] = "UTC"
    time.tzset()
    folder.mkdir(parents=True, exist_ok=True)
    readers: dict[str, Reader] = {"pyarrow": read_pyarrow, "duckdb": read_duckdb}
    readers |= {"polars": read_polars, "fastparquet": read_fastparquet_apart}
    if util.find_spec("pyspark"):
        readers["pyspark"] = start_spark(folder)
    installed = {f"{name} {metadata.version(name)}": read for name, read in readers.items() if util.find_spec(name)}
    output = Path(__file__).parents[2] / "src/engine/analysis/readers/verdicts.json"
    earlier, lines = json.loads(output.read_text()) if output.exists() else {}, []
    for feature, table, options in features():
        path, cells = folder / f"{feature}.parquet", earlier.get(feature, {})
        if feature != "codec.lz4_hadoop" and not path.exists():
            write(table, path, **options)
        if path.exists():
            cells |= {name: judge(feature, table, read, path) for name, read in installed.items()}
        lines.append(f"{json.dumps(feature)}:{json.dumps(cells, separators=(',', ':'), sort_keys=True)}")
    output.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())

"""Iceberg's position deletes, deletion vectors and equality deletes.

pyiceberg writes none of them, so they are added to its tables here. It reads the first two. The third is held against a loop.
"""

import json
import struct
import zlib
from pathlib import Path
from typing import Any

import fastavro
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from driver import Engine, Row
from pyiceberg.table import StaticTable
from pyroaring import BitMap64

from .iceberg import create, read
from .rows import SCHEMA, check_rows, expect_rows, our_rows, random_rows, spelled_rows

POSITIONS, EQUALITY = 1, 2
VECTOR_FIELDS = [("referenced_data_file", "string", 143), ("content_offset", "long", 144), ("content_size_in_bytes", "long", 145)]


def local(uri: str) -> Path:
    return Path(uri.removeprefix("file://"))


def read_avro(uri: str) -> tuple[Any, list[Any]]:
    with local(uri).open("rb") as file:
        reader = fastavro.reader(file)
        return json.loads(reader.metadata["avro.schema"]), list(reader)


def write_avro(path: Path, schema: Any, records: list[Row]) -> str:
    with path.open("wb") as file:
        fastavro.writer(file, schema, records, codec="deflate")
    return path.as_uri()


def with_id(name: str, kind: pa.DataType, field_id: int) -> pa.Field:
    return pa.field(name, kind, metadata={"PARQUET:field_id": str(field_id)})


def position_file(path: Path, data: str, rows: list[int]) -> Row:
    schema = pa.schema([with_id("file_path", pa.string(), 2147483546), with_id("pos", pa.int64(), 2147483545)])
    pq.write_table(pa.table([[data] * len(rows), rows], schema=schema), path)
    return {"content": POSITIONS}


def vector_file(path: Path, data: str, rows: list[int]) -> Row:
    vector = bytes.fromhex("D1D33964") + BitMap64(rows).serialize()
    blob = struct.pack(">I", len(vector)) + vector + struct.pack(">I", zlib.crc32(vector))
    properties = {"referenced-data-file": data, "cardinality": str(len(rows))}
    place = {"offset": 4, "length": len(blob), "fields": [], "snapshot-id": -1, "sequence-number": -1}
    footer = json.dumps({"blobs": [{"type": "deletion-vector-v1", "properties": properties, **place}]}).encode()
    path.write_bytes(b"PFA1" + blob + b"PFA1" + footer + struct.pack("<II", len(footer), 0) + b"PFA1")
    return {"content": POSITIONS, "file_format": "PUFFIN", "referenced_data_file": data, "content_offset": 4, "content_size_in_bytes": len(blob)}


def equality_file(path: Path, keys: list[Row]) -> Row:
    schema = pa.schema([with_id("small", pa.int32(), 4), with_id("flag", pa.bool_(), 8)])
    pq.write_table(pa.Table.from_pylist(keys, schema), path)
    return {"content": EQUALITY, "equality_ids": [4, 8]}


def commit(metadata_uri: str, deletes: list[tuple[Row, Path, int]], sequence: int, version: int) -> Path:
    """Adds delete files to the current snapshot. Each is given by its entry's fields, its path and its rows."""
    metadata = json.loads(local(metadata_uri).read_text())
    snapshot = metadata["snapshots"][-1]
    folder = local(metadata_uri).parent
    list_schema, manifests = read_avro(snapshot["manifest-list"])
    schema, entries = read_avro(manifests[0]["manifest_path"])
    fields = next(field for field in schema["fields"] if field["name"] == "data_file")["type"]["fields"]
    fields += [{"name": name, "type": ["null", kind], "default": None, "field-id": id} for name, kind, id in VECTOR_FIELDS]
    no_statistics = dict.fromkeys(["column_sizes", "value_counts", "null_value_counts", "nan_value_counts", "lower_bounds", "upper_bounds"])
    files = [
        entries[0]["data_file"] | no_statistics | own | {"file_path": path.as_uri(), "file_size_in_bytes": path.stat().st_size, "record_count": rows}
        for own, path, rows in deletes
    ]
    manifest = write_avro(folder / "deletes.avro", schema, [entries[0] | {"sequence_number": None, "data_file": file} for file in files])
    counts = {"added_files_count": len(files), "existing_files_count": 0, "manifest_length": local(manifest).stat().st_size}
    listed = {"manifest_path": manifest, "content": 1, "sequence_number": sequence, "min_sequence_number": sequence, "partitions": None}
    snapshot["manifest-list"] = write_avro(folder / "list.avro", list_schema, [*manifests, manifests[0] | counts | listed])
    path = folder / "09999-last.metadata.json"
    path.write_text(json.dumps(metadata | {"format-version": version, "next-row-id": 0}))
    return path


def check(engine: Engine, random: np.random.Generator, folder: Path) -> None:
    table = create(folder, ["label"] if random.random() < 0.5 else [], 2)
    batches = [random_rows(random, SCHEMA, range(100 * batch, 100 * batch + 60)) for batch in range(3)]
    for batch in batches:
        table.append(batch)
    root = folder / "written"
    files = [task.file for task in table.scan().plan_files()]

    for write, version in [(position_file, 2), (vector_file, 3)]:
        deletes = []
        for index, file in enumerate(files):
            rows = [row for row in range(file.record_count) if random.random() < 0.4] or [0]
            path = root / "data" / f"{write.__name__}-{index}"
            partition = {"partition": {"label": file.partition[0]} if table.spec().fields else {}}
            deletes.append((write(path, file.file_path, rows) | partition, path, len(rows)))
        wanted = read(StaticTable.from_metadata(str(commit(table.metadata_location, deletes, len(batches), version))))
        assert 0 < len(wanted) < 180, "pyiceberg applies the deletes"
        check_rows(engine, root, wanted)

    keys: list[Row] = [{"small": 1, "flag": True}, {"small": None, "flag": False}, {"small": 0, "flag": None}]
    path = root / "data" / "equal"
    partition = {"partition": {"label": "a"} if table.spec().fields else {}}
    # They come with the second batch, and so reach only the first.
    commit(table.metadata_location, [(equality_file(path, keys) | partition, path, len(keys))], 2, 2)

    def is_deleted(row: Row) -> bool:
        is_in_reach = int(row["id"]) < 100 and (row["label"] == "a" or not table.spec().fields)
        return is_in_reach and {"small": row["small"], "flag": row["flag"]} in keys

    live = [row for row in spelled_rows(read(table)) if not is_deleted(row)]
    expect_rows(our_rows(engine, root), live, "equality deletes")

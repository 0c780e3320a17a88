"""Write the files that the browser tests open: fixtures.py FOLDER."""

import base64
import io
import json
import struct
import sys
import wave
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, write_deltalake

sys.path.append(str(Path(__file__).parents[2] / "tools/readers"))
sys.path.append(str(Path(__file__).parents[2] / "tools/corpus"))
from feature_files import with_encryption
from rescue.encrypted import with_column_keys

OUT = Path(sys.argv[1])
PIXEL = base64.b64decode("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC")


def write(name: str, columns: dict[str, Any] | pa.Table, **options: Any) -> Path:
    path = OUT / name
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path, **options)
    return path


def values() -> None:
    columns = {
        "big": [2**53 + 1, -5, None],
        "text": ["=1+1", "", None],
        "float": [float("nan"), float("-inf"), 0.1],
        "price": [Decimal("12.70"), Decimal("-0.05"), None],
        "at": [datetime.fromisoformat("1969-12-31T23:59:59.999999Z"), None, None],
        "nested": [{"items": [1, None]}, {"items": []}, None],
        "<b>html</b>": ["<img src=x onerror=alert(1)>", 'a,"b"\nc', "top-secret-value"],
        "bytes": [PIXEL, b"Z\xfc", b""],
    }
    write("values.data", columns, compression="zstd")
    write("plain.parquet", {"n": [1]}, store_schema=False)
    write("zero_rows.parquet", {"n": pa.array([], pa.int64())})
    write("wide.parquet", {f"c{index:03}": np.arange(1000) * index for index in range(300)})
    rows = np.arange(400_000)
    noise = np.random.default_rng(1).random(len(rows))
    write("long.parquet", {"row": rows, "noise": noise, "word": np.char.add("w", (rows % 7).astype(str))},
          row_group_size=100_000, write_page_index=True, use_dictionary=["word"], compression="none")  # fmt: skip
    write("large.parquet", {"noise": np.random.default_rng(2).random(1_200_000)}, use_dictionary=False)


def orders() -> None:
    rows = np.arange(3000)
    columns = {
        "id": np.where(rows == 2500, 7, rows),
        "status": [["paid", "paid", "Paid ", "lost", None][row % 5] for row in rows],
        "total": [float("nan") if row == 9 else None if row == 3 else row * 37 % 1000 / 4 for row in rows],
        "buyer": [{"city": f"City {row % 100}"} for row in rows],
        "tags": [[f"t{row % 3}", "Gift"] if row % 500 == 0 else [] for row in rows],
        "note": [("filler " * 40 + "a Needle" if row == 1234 else "hay") for row in rows],
        "shop": ["main"] * len(rows),
    }
    write("orders.parquet", columns, row_group_size=1000)


def meanings() -> None:
    sound = io.BytesIO()
    with wave.open(sound, "wb") as writer:
        writer.setparams((1, 2, 8000, 0, "NONE", ""))
        writer.writeframes(bytes(16_000))
    triangle = struct.pack("<BIII8d", 1, 3, 1, 4, 0, 0, 4, 0, 0, 3, 0, 0)
    columns = {
        "took": pa.array([300, -93_600], pa.duration("s")),
        "at": pa.array([1_774_740_600_000, 1_774_783_800_000], pa.timestamp("ms", "Europe/Berlin")),
        "place": [triangle, None],
        "image": [{"path": "a.png", "bytes": PIXEL}, None],
        "chat": [[{"role": "user", "content": "<b>Hi</b>"}, {"role": "assistant", "content": "Hello"}], []],
        "vector": [[3.0, 4.0] + [0.0] * 6, None],
        "json": ['{"deep": {"n": 9007199254740993}}', " a\u202eb "],
        "address": [bytes([10, 0, 0, 1]), None],
        "sound": [sound.getvalue(), None],
    }
    geo = {"columns": {"place": {"encoding": "WKB"}}}
    write("meanings.parquet", pa.table(columns, metadata={"geo": json.dumps(geo)}))
    write("tall.parquet", {"row": np.arange(3_000_000)}, use_dictionary=False, column_encoding="DELTA_BINARY_PACKED")


def large() -> None:
    """At pyarrow's defaults, which put the first 1,024 values into one dictionary page."""
    noise = np.random.default_rng(3).bytes(1000) * 300
    write("photos.parquet", {"id": np.arange(150), "photo": [PIXEL + b"%03d" % row + noise for row in range(150)]})
    write("millions.parquet", {"n": np.arange(4_500_000) % 1_000})
    documents = [f"{row} " + "word " * 60_000 for row in range(150)]
    write("documents.parquet", {"text": documents})
    write("edited.parquet", {"text": [text + "!" * (row == 70) for row, text in enumerate(documents)]})
    # Each value is larger than the last, so an allowance that only fits the first is not enough.
    blobs = [letter * (size << 20) for letter, size in zip("xyz", (33, 36, 70), strict=True)]
    write("over_budget.parquet", {"id": [1, 2, 3], "blob": blobs}, compression="zstd")
    write("one_value.parquet", {"blob": ["x" * (33 << 20)]}, compression="zstd")

    deep: Any = 7
    for _ in range(50):
        deep = [deep]
    write("deep.parquet", {"lists": [deep]}, store_schema=False)


def faults() -> None:
    whole = (OUT / "wide.parquet").read_bytes()
    (OUT / "truncated.parquet").write_bytes(whole[: len(whole) // 2])
    (OUT / "page.parquet").write_text("<!DOCTYPE html><html>Sign in</html>")
    write("encrypted.parquet", {"id": [1]}, encryption_properties=with_column_keys(["id"])[0])

    with_encryption(pa.table({"id": [1], "x": [2]}), OUT / "locked.parquet")
    write("latin.parquet", {"text": pa.array(["é;=1".encode(), b"caf\xe9"]).view(pa.string())})

    bare = {"compression": "none", "use_dictionary": False, "write_statistics": False, "store_schema": False}
    flipped = write("flipped.parquet", {"good": [1, 2], "bad": ["intact", "b"]}, write_page_checksum=True, **bare)
    flipped.write_bytes(flipped.read_bytes().replace(b"intact", b"broken"))

    # In the footer, the file's row count (field 3) comes just before its list of row groups.
    miscounted = write("miscounted.parquet", {"n": [1, 2, 3]}, **bare)
    miscounted.write_bytes(miscounted.read_bytes().replace(b"\x16\x06\x19\x1c", b"\x16\x08\x19\x1c"))
    # A chunk's metadata starts with its physical type, here one that does not exist.
    refused = write("refused.parquet", {"n": [1, 2, 3]}, **bare)
    refused.write_bytes(refused.read_bytes().replace(b"\x1c\x15\x04\x19", b"\x1c\x15\x7e\x19"))

    # A delta stream that claims no values makes arrow-rs panic.
    delta = write(
        "panics.parquet", {"good": [1, 2], "bad": [7, 9]}, column_encoding={"bad": "DELTA_BINARY_PACKED"}, **bare
    )
    delta.write_bytes(delta.read_bytes().replace(b"\x80\x02\x04\x02\x0e", b"\x80\x02\x04\x00\x0e"))


def datasets() -> None:
    for part in range(24):
        ids = pa.array([part * 2, part * 2 + 1], pa.float64() if part == 5 else pa.int64())
        day = "__HIVE_DEFAULT_PARTITION__" if part == 23 else f"2027-01-0{part % 3 + 1}"
        write(f"dataset/day={day}/part-{part:02}.parquet", {"id": ids, "name": ["a", "b"]})
    for part in range(250):
        write(f"many_parts/part-{part:03}.parquet", {"id": [part]})
    (OUT / "dataset/_SUCCESS").touch()
    (OUT / "dataset/broken.parquet").write_bytes(b"PAR1 cut short")
    write("as_integer.parquet", {"id": [9007199254740993, 7], "same": ["a", "b"]})
    write("as_double.parquet", {"id": [9007199254740992.0, 7.0], "same": ["a", "b"]}, compression="zstd")


def tables() -> None:
    rows = pa.table({"id": range(10), "name": [f"n{row}" for row in range(10)]})
    write_deltalake(OUT / "delta", rows)
    DeltaTable(OUT / "delta").delete("id = 3")
    DeltaTable(OUT / "delta").update({"name": "'seven'"}, predicate="id = 7")
    write_deltalake(OUT / "future", rows)
    protocol = {"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": ["teleportation"]}
    (OUT / f"future/_delta_log/{1:020}.json").write_text(json.dumps({"protocol": protocol}))


def rescues() -> None:
    rows = {"id": range(300), "secret": [f"word {row}" for row in range(300)]}
    options = {"row_group_size": 100, "write_page_index": True}
    write("twin.parquet", rows, **options)
    for algorithm in ("GCM_V1", "GCM_CTR_V1"):
        for footer in ("hidden", "plain"):
            mode = {"encryption_algorithm": f"AES_{algorithm}", "plaintext_footer": footer == "plain"}
            properties, keys = with_column_keys(["secret"], **mode)
            write(f"{algorithm}-{footer}.parquet", rows, encryption_properties=properties, **options)
            (OUT / f"{algorithm}-{footer}.keys").write_text(json.dumps(keys))
    whole = write("crashed/part-0.parquet", rows, **options)
    third_group = pq.read_metadata(whole).row_group(2).column(0).dictionary_page_offset
    (OUT / "crashed/part-1.parquet").write_bytes(whole.read_bytes()[: third_group + 50])


if __name__ == "__main__":
    for make in (values, orders, meanings, large, faults, datasets, tables, rescues):
        make()

"""Files that pyarrow encrypts in each mode, against their plain twins."""

import base64
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq
from driver import Engine, expect
from lakes.rows import SCHEMA, random_rows
from pyarrow.parquet import encryption

FLIPS = 25
PREFIXES: list[dict[str, Any]] = [{}, {"aad_prefix": b"t"}, {"aad_prefix": b"t", "store_aad_prefix": False}]
QUESTIONS: list[list[str]] = [[], ["--where", "id", "=", "333"], ["--where", "small", ">", "0", "--sort", "price"]]


def random_options(random: np.random.Generator) -> dict[str, Any]:
    return {
        "row_group_size": int(random.choice([150, 10_000])),
        "data_page_size": int(random.choice([50, 1 << 20])),
        "write_batch_size": 16,
        "compression": str(random.choice(["none", "snappy", "zstd"])),
        "data_page_version": str(random.choice(["1.0", "2.0"])),
        **{name: bool(random.integers(2)) for name in ["use_dictionary", "write_page_index", "write_page_checksum"]},
    }


def random_mode(random: np.random.Generator) -> dict[str, Any]:
    algorithm = str(random.choice(["AES_GCM_V1", "AES_GCM_CTR_V1"]))
    return {"encryption_algorithm": algorithm, "plaintext_footer": bool(random.integers(2))}


def write_twins(random: np.random.Generator, folder: Path, properties: object) -> tuple[Path, Path]:
    table, options = random_rows(random, SCHEMA, range(400)), random_options(random)
    pq.write_table(table, folder / "plain", **options)
    pq.write_table(table, folder / "sealed", encryption_properties=properties, **options)
    return folder / "plain", folder / "sealed"


def expect_same(engine: Engine, plain: Path, sealed: Path, keys: list[str]) -> None:
    for command in [*(["rows", "0", "1000", *question] for question in QUESTIONS), ["rows", "290", "20"], ["profile"]]:
        example, *arguments = command
        ours, twin = engine.run(example, sealed, *arguments, *keys), engine.run(example, plain, *arguments)
        expect((ours.stderr, ours.stdout), (b"", twin.stdout), str(command))


def expect_refusal(engine: Engine, sealed: Path, keys: list[str], words: str) -> None:
    done = engine.run("rows", sealed, 0, 1000, *keys)
    expect((done.returncode, words in done.stderr.decode()), (1, True), f"{words} in {done.stderr!r}")
    expect([key for key in keys if len(key) > 20 and key in done.stderr.decode()], [], "keys in the error")


def check_uniform(engine: Engine, random: np.random.Generator, folder: Path) -> None:
    key, mode = random.bytes(int(random.choice([16, 24, 32]))), random_mode(random)
    prefix = PREFIXES[random.integers(3)]
    plain, sealed = write_twins(random, folder, encryption.create_encryption_properties(key, **mode, **prefix))
    supplied = ["--aad-prefix", "t"] if "store_aad_prefix" in prefix else []
    keys = ["--footer-key", [key.hex(), base64.b64encode(key).decode()][random.integers(2)], *supplied]

    expect_same(engine, plain, sealed, keys)
    expect_refusal(engine, sealed, [], "encrypted")
    expect_refusal(engine, sealed, ["--footer-key", key[::-1].hex(), *supplied], "key is wrong")
    expect_refusal(engine, sealed, ["--footer-key", "abc", *supplied], "16, 24 or 32 bytes")
    if mode["encryption_algorithm"] == "AES_GCM_V1":
        check_flips(engine, random, sealed, keys)


def check_flips(engine: Engine, random: np.random.Generator, sealed: Path, keys: list[str]) -> None:
    """A flip may hit an index or a marker that the rows do not need. Otherwise no row after it may be printed."""
    intact, rows = sealed.read_bytes(), engine.run("rows", sealed, 0, 1000, *keys).stdout
    for offset in random.integers(len(intact), size=FLIPS):
        flipped = bytearray(intact)
        flipped[offset] ^= 1 << random.integers(8)
        sealed.write_bytes(flipped)
        done = engine.run("rows", sealed, 0, 1000, *keys)
        expect(done.stdout, rows if done.returncode == 0 else rows[: len(done.stdout)], f"a flip at {offset}")


class OpenVault(encryption.KmsClient):  # type: ignore[misc]
    """Notes the data keys that it is asked to wrap."""

    def __init__(self, seen: dict[str, str]) -> None:
        super().__init__()
        self.seen = seen

    def wrap_key(self, key: bytes, master: str) -> bytes:
        self.seen[master] = key.hex()
        return b"wrapped"


def with_column_keys(columns: list[str], **mode: Any) -> tuple[object, dict[str, str]]:
    """Properties for a writer, and each data key as hex, by its column or "footer"."""
    seen: dict[str, str] = {}
    keys = {name: [name] for name in columns}
    wanted = encryption.EncryptionConfiguration(footer_key="footer", column_keys=keys, double_wrapping=False, **mode)
    factory = encryption.CryptoFactory(lambda _: OpenVault(seen))
    return factory.file_encryption_properties(encryption.KmsConnectionConfig(), wanted), seen


def check_column_keys(engine: Engine, random: np.random.Generator, folder: Path) -> None:
    bits = int(random.choice([128, 192, 256]))
    properties, seen = with_column_keys(["id", "label", "tags"], data_key_length_bits=bits, **random_mode(random))
    plain, sealed = write_twins(random, folder, properties)
    footer = ["--footer-key", seen.pop("footer")]
    columns = [word for name, key in seen.items() for word in ["--column-key", name, key]]

    expect_same(engine, plain, sealed, footer + columns)
    expect_refusal(engine, sealed, footer + columns[3:], "it is encrypted")
    expect_refusal(engine, sealed, [*footer, *columns, "--column-key", "label", footer[1]], "its key is wrong")

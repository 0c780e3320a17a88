#!/usr/bin/env python3
"""Check the valid shredded Variant cases of parquet-testing: variants.py CORPUS_DIR COMMAND...

Runs `COMMAND... FILE 0 1000`, which prints rows as JSON, for each valid case of
`CORPUS_DIR/variant/cases.json`, and compares the `var` column with the value that the case gives.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

PRIMITIVE = re.compile(r"Variant\(type=(\w+), value=([^)]*)\)")
WRAPPER = re.compile(r"Variant\(metadata=VariantMetadata\(dict=\{[^}]*\}\), value=")
KEY = re.compile(r"(\w+): ")


def spell(kind: str, text: str) -> str:
    """Give the JSON of one primitive, as Iceberg prints it."""
    if kind.startswith(("NULL", "BOOLEAN")) or kind in ("INT8", "INT16", "INT32", "FLOAT", "DOUBLE"):
        return text
    if kind == "BINARY":
        text = "".join(chr(b) if 32 <= b < 127 and b != 92 else f"\\x{b:02X}" for b in bytes.fromhex(text))
    if kind.startswith("TIMESTAMPTZ"):
        text = text.replace("+00:00", "Z")
    return json.dumps(text)


def expected(printed: str) -> object:
    """Turn Iceberg's printed form into the value that it stands for."""
    parts = PRIMITIVE.split(WRAPPER.sub("", printed))
    for index in range(0, len(parts), 3):
        between = parts[index].replace("VariantObject(fields=", "").replace("VariantArray(", "").replace(")", "")
        parts[index] = KEY.sub(r'"\1": ', between)
        if index + 1 < len(parts):
            parts[index + 1 : index + 3] = [spell(parts[index + 1], parts[index + 2]), ""]
    return json.loads("".join(parts))


def fault(command: list[str], path: Path, wanted: object) -> str | None:
    """Say how the file's values differ from those wanted."""
    result = subprocess.run([*command, str(path), "0", "1000"], capture_output=True, encoding="utf-8", check=False)
    if result.returncode != 0:
        return result.stderr.strip() or f"exit status {result.returncode}"
    # As text, true differs from 1 and -0.0 from 0.0.
    got, want = json.dumps([row["var"] for row in json.loads(result.stdout)]), json.dumps(wanted)
    return None if got == want else f"{got}, wanted {want}"


def main() -> int:
    """Run every valid case, and give the exit status."""
    if len(sys.argv) < 3:
        print(__doc__, file=sys.stderr)
        return 2
    folder, command = Path(sys.argv[1]) / "variant", sys.argv[2:]
    passed = failed = 0
    for case in json.loads((folder / "cases.json").read_text(encoding="utf-8")):
        name = case.get("parquet_file")
        if name is None or "error_message" in case or "INVALID" in name:
            continue
        wanted = expected(case.get("variants") or f"[{case['variant']}]")
        if problem := fault(command, folder / name, wanted):
            print(f"{name}: {problem}")
            failed += 1
        else:
            passed += 1
    print(f"variants: {passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())

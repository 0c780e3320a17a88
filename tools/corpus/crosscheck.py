"""Holds the engine's reports and answers against other Parquet tools: `crosscheck.py CORPUS_DIR EXAMPLES_DIR`.

CORPUS_DIR has folders of Parquet files. EXAMPLES_DIR has the built examples.
"""

import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import files
import generated
import questions
from driver import Check, Engine


def failure(check: Check) -> str | None:
    name, run = check
    try:
        run()
    except Exception as error:  # noqa: BLE001 - One failure must not hide the others.
        return f"FAIL {name}: {type(error).__name__}: {error!s:.700}"
    return None


def main(corpus: Path, examples: Path) -> int:
    os.environ["TZ"] = "UTC"
    time.tzset()
    engine = Engine(examples.resolve())
    checks = list(files.checks(engine, corpus))
    if not checks:
        sys.exit(f"{corpus} has no folders of Parquet files")
    checks += questions.checks(engine, corpus)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        checks += generated.checks(engine, Path(folder))
        failures = [text for text in pool.map(failure, checks) if text]
    print(*failures, f"crosscheck: {len(checks) - len(failures)} passed, {len(failures)} failed", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))

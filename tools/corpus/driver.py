"""Runs the engine's examples, and reads their answers."""

import json
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = dict[str, Any]
# A name, and a function that raises unless all is well.
Check = tuple[str, Callable[[], None]]


class Mismatch(Exception):
    """The engine and its oracle disagree."""


def expect(got: object, wanted: object, what: str) -> None:
    if got != wanted:
        raise Mismatch(f"{what}: got {got!r:.600}, wanted {wanted!r:.300}")


@dataclass
class View:
    blocks: list[dict[str, Any]]

    def all(self, kind: str) -> Iterator[Any]:
        """The content of each block of this kind, in any region."""
        for block in self.blocks:
            if kind in block:
                yield block[kind]
            elif "Region" in block:
                yield from View(block["Region"][1]).all(kind)

    def table(self, title: str) -> list[Row]:
        return next((rows for name, rows in self.all("Table") if name == title), [])

    def code(self, title: str) -> str:
        return str(dict(self.all("Code"))[title])


@dataclass
class Engine:
    examples: Path

    def run(self, example: str, *arguments: object) -> subprocess.CompletedProcess[bytes]:
        command = [str(self.examples / example), *map(str, arguments)]
        return subprocess.run(command, capture_output=True, timeout=120, check=False)

    def ask(self, path: Path, *questions: object) -> list[View]:
        words = (json.dumps(question) if isinstance(question, dict) else question for question in questions)
        done = self.run("ask", path, "--json", *words)
        expect((done.returncode, done.stderr), (0, b""), "ask")
        return [View(json.loads(line)) for line in done.stdout.splitlines()]

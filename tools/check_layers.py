"""Fails where a module uses one that comes after it, or adds methods to a type of another layer."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parent.parent

# The modules of each folder. Each may use only those before it.
LAYERS = {
    "src": "model engine worker bin",
    "src/engine": "io format keys value pages decode scan analysis recovery table present records file tables session",
    "components/src": "browser client state ui panels widget",
    "components/src/ui": "frame controls feedback disclosure look order sketch media scalar tree plots rich cell_value "
    "detail table_export grid table strips chart blocks",
}

USE = re.compile(r"\b(pub )?use ([^;]+);")
INLINE_PATH = re.compile(r"\b(?:crate|super)(?:::\w+)+")
INHERENT_IMPL = re.compile(r"^impl(?:<[^>]*>)? (\w+)(?:<[^>]*>)? \{", re.MULTILINE)


def code_of(file: Path) -> str:
    """Without comments, and without the tests at its end, whose `super` is another."""
    return re.sub(r"//.*", "", file.read_text()).split("\nmod tests {")[0]


def flatten(tree: str) -> list[list[str]]:
    """The paths of `a::{b, c::d}`."""
    while group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        members = ",".join(group[1] + member.strip() for member in group[2].split(",") if member.strip())
        tree = tree[: group.start()] + members + tree[group.end() :]
    return [path.strip().split("::") for path in tree.split(",")]


def declaration(module: Path) -> Path | None:
    files = [module / "mod.rs", module / "lib.rs", module.with_suffix(".rs")]
    return next((file for file in files if file.exists()), None)


def resolve(module: Path, path: list[str]) -> Path:
    """The innermost module that a path leads to from another, through any `pub use`."""
    file = declaration(module)
    if not path or file is None:
        return module
    name, *rest = path
    if name == "crate":
        return resolve(next(folder for folder in [module, *module.parents] if folder.name == "src"), rest)
    if name == "super":
        return resolve(module.parent, rest)
    if declaration(module / name):
        return resolve(module / name, rest)
    exports = [path for is_public, tree in USE.findall(code_of(file)) if is_public for path in flatten(tree)]
    origin = next((path for path in exports if path[-1] == name), None)
    return resolve(module, origin) if origin else module


def used_modules(file: Path) -> Iterator[Path]:
    code = code_of(file)
    module = file.parent if file.name == "mod.rs" else file.with_suffix("")
    trees = [tree for _, tree in USE.findall(code)] + INLINE_PATH.findall(code)
    for path in (path for tree in trees for path in flatten(tree)):
        if path[0] in ("crate", "super"):
            yield resolve(module, path)


def faults_in(folder: Path, order: list[str]) -> Iterator[str]:
    def layer_of(path: Path) -> str | None:
        parts = path.relative_to(folder).parts if path.is_relative_to(folder) else ()
        return parts[0].removesuffix(".rs") if parts and parts[0] not in ("mod.rs", "lib.rs") else None

    layers = {file: layer for file in sorted(folder.rglob("*.rs")) if (layer := layer_of(file))}
    types = {(layer, name) for file, layer in layers.items() for name in re.findall(r"(?:struct|enum) (\w+)", code_of(file))}
    for file, layer in layers.items():
        name = file.relative_to(ROOT)
        if layer not in order:
            yield f"{name}: give `{layer}` its place in tools/check_layers.py"
            continue
        later = order[order.index(layer) + 1 :]
        for used in {layer_of(module) for module in used_modules(file)}.intersection(later):
            yield f"{name}: `{layer}` uses `{used}`, which comes after it"
        # Such methods could be called from earlier layers without an import.
        for type_name in INHERENT_IMPL.findall(code_of(file)):
            if (layer, type_name) not in types:
                yield f"{name}: `{type_name}` belongs to another layer"


if __name__ == "__main__":
    faults = [fault for folder, order in LAYERS.items() for fault in faults_in(ROOT / folder, order.split())]
    sys.exit("\n".join(faults) or None)

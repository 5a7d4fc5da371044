"""A hash of the code that a file can reach, so that no job or compiled function outlives a change.

Imports are found by parsing, never by importing. Comments, docstrings and layout do not count.
An import made by name at run time is not seen: pass it as a further root, or note its `stamp`.
"""

import ast
import atexit
import contextlib
import hashlib
import json
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from noisefit.core.files import sha256, write_text

PACKAGE = Path(__file__).resolve().parents[1]
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
_PARSER = hashlib.sha256(sys.version.encode() + Path(__file__).read_bytes()).digest()
_FILES_REMEMBERED = 2000
_BESIDE_BYTECODE = PACKAGE / "__pycache__" / "parsed_files.json"
_known: dict[str, tuple[str, tuple[str, ...]]] = {}
_parsed_here: set[str] = set()


class Reach(NamedTuple):
    code: str
    packages: list[str]


class Function(NamedTuple):
    """A root that is a file less the functions that this one does not use."""

    file: Path
    name: str


@cache
def reach(*roots: Path | Function) -> Reach:
    """The hash of the roots and the noisefit modules they reach, and the other packages used."""
    reached: set[Path | Function] = set()
    packages: set[str] = set()
    waiting = list(roots)
    while waiting:
        path = waiting.pop()
        if path in reached:
            continue
        reached.add(path)
        for name in _parsed(path)[1]:
            waiting += module_files(name)
            packages.add(name.partition(".")[0])
    code = "".join(sorted(_parsed(path)[0] for path in reached))
    others = sorted(packages - {PACKAGE.name} - sys.stdlib_module_names)
    return Reach(hashlib.sha256(code.encode()).hexdigest(), others)


@cache
def module_files(name: str) -> tuple[Path, ...]:
    """The noisefit files that importing `name` runs: the module and the packages above it."""
    parts = name.split(".")
    if parts[0] != PACKAGE.name:
        return ()
    stems = [PACKAGE.joinpath(*parts[1:depth]) for depth in range(1, len(parts) + 1)]
    candidates = [
        file for stem in stems for file in (stem / "__init__.py", stem.with_suffix(".py"))
    ]
    return tuple(file for file in candidates if file.is_file())


def stamp(module: str) -> str:
    """What `is_unchanged` needs. The hash of the bytes holds under any Python, as on a node."""
    file = module_files(module)[-1]
    return f"{sha256(file)[:16]} {_parsed(file)[0][:16]}"


@cache
def is_unchanged(module: str, earlier_stamp: str) -> bool:
    return not set(stamp(module).split()).isdisjoint(earlier_stamp.split())


def imports_of(path: Path) -> tuple[str, ...]:
    return _parsed(path)[1]


@cache
def _parsed(root: Path | Function) -> tuple[str, tuple[str, ...]]:
    path, function = root if isinstance(root, Function) else (root, "")
    source = path.read_bytes()
    place = path.relative_to(PACKAGE) if path.is_relative_to(PACKAGE) else path
    key = hashlib.sha256(_PARSER + bytes(place) + function.encode() + source).hexdigest()
    remember_parsed_files(_BESIDE_BYTECODE)
    if key not in _known:
        _known[key] = _parse(source, path, function)
        _parsed_here.add(key)
    code, imports = _known[key]
    return code, tuple(imports)


@cache
def remember_parsed_files(store: Path) -> None:
    """Parse only files whose bytes `store` does not know, and add them to it at exit.

    The package has a store of its own. A run names another, as the package may be read-only.
    """
    with contextlib.suppress(OSError, ValueError):
        _known.update(json.loads(store.read_bytes()))
    store = store.absolute()

    @atexit.register
    def save() -> None:
        if _parsed_here:
            with contextlib.suppress(OSError):
                write_text(json.dumps(dict(list(_known.items())[-_FILES_REMEMBERED:])), store)


def _parse(source: bytes, path: Path, function: str) -> tuple[str, tuple[str, ...]]:
    tree = ast.parse(source, path)
    if function:
        tree.body = _used_by(function, tree.body, path)
    imports: list[str] = []
    for node in ast.walk(tree):
        imports += _imported(node, path)
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
            del node.body[0]
    return hashlib.sha256(ast.unparse(tree).encode()).hexdigest(), tuple(imports)


def _used_by(function: str, body: list[ast.stmt], path: Path) -> list[ast.stmt]:
    unused = {node.name: node for node in body if isinstance(node, ast.FunctionDef)}
    if function not in unused:
        raise ValueError(f"{path} has no function {function}")
    kept = [node for node in body if not isinstance(node, ast.FunctionDef)]
    kept.append(unused.pop(function))
    for statement in kept:
        named = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        kept += [unused.pop(name) for name in sorted(named & unused.keys())]
    return kept


def _imported(node: ast.AST, path: Path) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        if node.level and not path.is_relative_to(PACKAGE):
            return  # within a user's package, whose files are all roots
        above = path.parents[node.level - 1].relative_to(PACKAGE.parent).parts if node.level else ()
        # Each name may be a module of that package.
        yield from (".".join(filter(None, [*above, node.module, a.name])) for a in node.names)

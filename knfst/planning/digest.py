"""Digests of just the code that a job runs: Snakemake does not watch imported modules."""

import ast
import json
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path

SOURCE_ROOT = Path(__file__).parents[2]
_WORDED = ("knfst.metrics.registry",)  # most of it is for the report; the plan digests the rest


def digest_of(*values: object) -> str:
    """A digest of values that JSON can hold."""
    return sha256(json.dumps(values, default=str).encode()).hexdigest()[:16]


@cache
def files_digest(*files: Path) -> str:
    return sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()[:16]


@cache
def code_digest(*references: str | None, folder: str | None = None) -> str:
    """A digest of the named modules and all they import, from this package or from `folder`."""
    roots = (Path(folder),) if folder else ()
    pending = [reference.partition(":")[0] for reference in references if reference]
    files: dict[str, Path] = {}
    while pending:
        module = pending.pop()
        is_ours = module.split(".")[0] == "knfst"
        file = _source(module, (SOURCE_ROOT,) if is_ours else roots)
        if not is_ours and "." in module:  # importing it first runs its package's __init__.py
            pending.append(module.rpartition(".")[0])
        if file and module not in files and module not in _WORDED:
            files[module] = file
            pending += _imports(module, file)
    return files_digest(*(file for _, file in sorted(files.items())))


def templates_digest(package: str) -> str:
    """A digest of the files in a package that are not Python."""
    files = sorted(SOURCE_ROOT.joinpath(*package.split(".")).rglob("*"))
    return files_digest(*(f for f in files if f.is_file() and f.suffix not in (".py", ".pyc")))


def _source(module: str, roots: tuple[Path, ...]) -> Path | None:
    stems = [root.joinpath(*module.split(".")) for root in roots if module]
    files = [file for stem in stems for file in (stem / "__init__.py", stem.with_suffix(".py"))]
    return next((file for file in files if file.is_file()), None)


@cache
def _imports(module: str, file: Path) -> list[str]:
    try:
        tree = ast.parse(file.read_bytes())
    except SyntaxError:  # a broken plug-in fails in its own job, and the rest of the run goes on
        return []
    is_package = file.name == "__init__.py"
    package = module.split(".") if is_package else module.split(".")[:-1]
    # Imports for the type checker never run. In a package, though, they list its lazy exports.
    running = [node for node in tree.body if is_package or not _is_for_type_checker(node)]
    nodes = (node for statement in running for node in ast.walk(statement))
    return [name for node in nodes for name in _imported_by(node, package)]


def _is_for_type_checker(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"


def _imported_by(node: ast.AST, package: list[str]) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        parents = package[: len(package) + 1 - node.level] if node.level else []
        base = [*parents, node.module] if node.module else parents
        yield ".".join(base)
        yield from (".".join([*base, alias.name]) for alias in node.names)

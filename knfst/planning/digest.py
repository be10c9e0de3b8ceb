"""Digests of just the code that a job runs: Snakemake does not watch imported modules."""

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path

SOURCE_ROOT = Path(__file__).parents[2]


@cache
def code_digest(*references: str | None, folder: str | None = None) -> str:
    """A digest of the named modules and all they import, from this package or from `folder`."""
    roots = (Path(folder),) if folder else ()
    pending = [reference.partition(":")[0] for reference in references if reference]
    files: dict[str, Path] = {}
    while pending:
        module = pending.pop()
        file = _source(module, (SOURCE_ROOT,) if module.split(".")[0] == "knfst" else roots)
        if file and module not in files:
            files[module] = file
            pending += _imports(module, file)
    return _digest(file for _, file in sorted(files.items()))


def templates_digest(package: str) -> str:
    """A digest of the files in a package that are not Python."""
    files = sorted(SOURCE_ROOT.joinpath(*package.split(".")).rglob("*"))
    return _digest(file for file in files if file.is_file() and file.suffix not in (".py", ".pyc"))


def _digest(files: Iterable[Path]) -> str:
    return sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()[:16]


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
    package = module.split(".") if file.name == "__init__.py" else module.split(".")[:-1]
    return [name for node in ast.walk(tree) for name in _imported_by(node, package)]


def _imported_by(node: ast.AST, package: list[str]) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        parents = package[: len(package) + 1 - node.level] if node.level else []
        base = [*parents, node.module] if node.module else parents
        yield ".".join(base)
        yield from (".".join([*base, alias.name]) for alias in node.names)

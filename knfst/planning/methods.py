"""Reading a config's method entries."""

from importlib.machinery import PathFinder
from importlib.util import find_spec
from math import prod
from pathlib import Path
from typing import Any

from knfst.errors import InputError
from knfst.methods.parameters import RULES
from knfst.methods.registry import DEFAULT_METHODS, METHODS, Method
from knfst.methods.spec import MethodSpec, PluginSpec
from knfst.schema import choose, number

__all__ = ["DEFAULT_METHODS", "METHODS", "matrices_held", "require_plugin", "resolve_method"]

MAX_GRID_POINTS = 10_000
_PLUGIN = Method("", "knfst.evaluation.plugin:Plugin", {}, {}, needs_rows=True, matrices=4)


def resolve_method(entry: dict[str, Any], folders: list[Path], time_limit: float) -> MethodSpec:
    """All that a fitting job needs to know of a method entry, and no more."""
    where = f"methods: {entry['name']}"
    listed = {
        key: [number(value) for value in (values if isinstance(values, list) else [values])]
        for key, values in entry.get("grid", {}).items()
    }
    if (size := prod(map(len, listed.values()))) > MAX_GRID_POINTS:
        raise InputError(
            f"{where}: grid: it has {size:,} points, and the limit is {MAX_GRID_POINTS:,}."
        )
    name, plugin = None, None
    if "class" in entry:
        if "method" in entry:
            raise InputError(f"{where}: give `method` or `class`, not both.")
        method, grid, package = _PLUGIN, listed, ""
        plugin = _locate(entry["class"], folders, time_limit)
    else:
        name = choose(entry.get("method", entry["name"]), METHODS, f"{where}: method")
        method, package = METHODS[name], "knfst.methods."
        grid = _checked_grid(listed, method, where) if "grid" in entry else method.grid
    return {
        "method": name,
        "function": package + method.function,
        "shortcut": method.shortcut and package + method.shortcut,
        "plugin": plugin,
        "defaults": method.defaults,
        "grid": grid,
        "needs_rows": method.needs_rows,
        "needs_classes": method.needs_classes,
        "matrices": method.matrices,
        "cost": method.cost,
    }


def matrices_held(entry: dict[str, Any]) -> float:
    return (_PLUGIN if "class" in entry else METHODS[entry.get("method", entry["name"])]).matrices


def require_plugin(name: str, plugin: PluginSpec) -> None:
    """Refuse a class whose module is nowhere to be found, without running any of its code."""
    top = plugin["path"].partition(".")[0]
    spec = PathFinder.find_spec(top, [plugin["folder"]]) if plugin["folder"] else find_spec(top)
    if spec is None:
        remedy = (
            "Install PyOD with `pip install pyod`, the extra `pyod`"
            if top == "pyod"
            else f"Install it, or put {top}.py beside the config"
        )
        raise InputError(f"methods: {name}: there is no module {top!r}. {remedy}.")


def _locate(path: str, folders: list[Path], time_limit: float) -> PluginSpec:
    top = path.partition(".")[0]
    beside = [
        folder
        for folder in reversed(folders)
        if (folder / f"{top}.py").is_file() or (folder / top / "__init__.py").is_file()
    ]
    return {"path": path, "folder": str(beside[0]) if beside else None, "time_limit": time_limit}


def _checked_grid(grid: dict[str, list[Any]], method: Method, where: str) -> dict[str, list[Any]]:
    if "gamma" in grid and "width" in grid:
        raise InputError(f"{where}: grid: give `gamma` or `width`, not both: gamma overrides it.")
    for key in grid:
        choose(key, method.parameters, f"{where}: grid: key")
    try:
        grid = {key: [_typed(key, value) for value in values] for key, values in grid.items()}
    except ValueError as error:
        raise InputError(f"{where}: grid: {error}") from None
    named = [[each] if isinstance(each, str) else each or [] for each in grid.get("kernels", [])]
    if kernels := [*grid.get("kernel", []), *(name for names in named for name in names)]:
        from knfst.methods.kernels.named import KERNELS  # costs SciPy's import, so only when needed

        for name in kernels:
            choose(name, KERNELS, f"{where}: grid: kernel")
    return grid


def _typed(key: str, value: Any) -> Any:
    """The value, checked, in one spelling for each number: 1 and 1.0 are the same grid point."""
    rule = RULES[key]
    if isinstance(value, dict):
        value = {name: number(each) for name, each in value.items()}
    if rule.number is int and isinstance(value, float) and value.is_integer():
        value = int(value)
    rule.check(key, value)
    return rule.number(value) if isinstance(value, int | float) else value

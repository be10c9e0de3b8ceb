"""The built-in methods, their grids, and the reading of a config's method entries."""

import re
from dataclasses import dataclass
from importlib.machinery import PathFinder
from importlib.util import find_spec
from math import isfinite
from pathlib import Path
from typing import Any

from knfst.errors import InputError
from knfst.schema import check, choose, number

WIDTHS = [0.0625, 0.125, 0.25, 0.5, 1.0, 2.0]
COMPONENTS = [4, 16, 64, 128]
BOTH = [True, False]
KERNEL = ("kernel", "gamma", "degree", "coef0")
DETECTORS = "knfst"

_POSITIVE = {"type": "number", "exclusiveMinimum": 0}
_SHARE = _POSITIVE | {"maximum": 1}
_COUNT = {"type": "integer", "minimum": 1}
PARAMETERS: dict[str, dict[str, Any]] = {
    "kernel": {"type": "string"},
    "gamma": {"anyOf": [_POSITIVE, {"const": "auto"}]},
    "width": _POSITIVE,
    "degree": _COUNT,
    "coef0": {"type": "number", "minimum": 0},
    "alpha": {"type": "number", "minimum": 0},
    "strategy": {"enum": ["origin", "mirror"]},
    "per_class": {"type": "boolean"},
    "C": _POSITIVE,
    "nu": _POSITIVE | {"exclusiveMaximum": 1},
    **dict.fromkeys(("shrinkage", "variance"), _SHARE),
    **dict.fromkeys(("n_components", "n_landmarks", "n_neighbors"), _COUNT),
    **dict.fromkeys(("max_samples", "n_estimators"), _COUNT),
}


@dataclass(frozen=True)
class Method:
    summary: str
    function: str  # in `knfst.evaluation.detectors`
    defaults: dict[str, Any]
    grid: dict[str, list[Any]]
    optional: tuple[str, ...] = ()  # further keys that a grid may set
    shortcut: str | None = None  # leave-one-class-out without refits
    needs_rows: bool = False
    needs_classes: bool = False
    matrices: float = 4  # n x n arrays held at once, for memory


METHODS = {
    "knfst": Method(
        "KNFST; its one-class form where one class is known",
        "methods.null_space.model:knfst",
        {"width": 0.25, "alpha": 0.0},
        {"width": WIDTHS, "alpha": [0.0, 0.01]},
        (*KERNEL, "strategy"),
        shortcut="methods.null_space.model:held_out_auc",
    ),
    "knfst_nystrom": Method(
        "KNFST on landmarks, linear in the rows",
        "methods.null_space.model:knfst_estimator",
        {"width": 0.25, "alpha": 0.0, "n_landmarks": 2000},
        {"width": [0.125, 0.25, 0.5, 1.0]},
        KERNEL,
        needs_rows=True,
        matrices=0,
    ),
    "knfst_local": Method(
        "KNFST on each test row's nearest training rows",
        "methods.null_space.local:local",
        {"width": 0.25, "alpha": 0.0, "n_neighbors": 100},
        {"width": [0.125, 0.25, 0.5, 1.0]},
        KERNEL,
        needs_rows=True,
        matrices=0,
    ),
    "kpca": Method(
        "Kernel PCA's reconstruction error, one model of all classes",
        "methods.kernel_pca.novelty:kpca",
        {"width": 0.25, "n_components": 64},
        {"width": WIDTHS, "n_components": COMPONENTS},
        (*KERNEL, "per_class"),
    ),
    "kpca_per_class": Method(
        "Kernel PCA, one model for each known class",
        "methods.kernel_pca.novelty:kpca_per_class",
        {"width": 0.25, "n_components": 64},
        {"width": WIDTHS, "n_components": COMPONENTS},
        KERNEL,
        needs_classes=True,
    ),
    "kpca_nystrom": Method(
        "Kernel PCA on landmarks, linear in the rows",
        "methods.kernel_pca.novelty:kpca_nystrom",
        {"width": 0.25, "n_components": 64, "n_landmarks": 2000},
        {"width": [0.125, 0.25, 0.5, 1.0]},
        (*KERNEL, "per_class"),
        needs_rows=True,
        matrices=0,
    ),
    "ocsvm": Method(
        "One-class support vector machine",
        "methods.baselines.svm:one_class",
        {"width": 0.25, "nu": 0.1, "per_class": True},
        {"width": WIDTHS, "nu": [0.1, 0.5], "per_class": BOTH},
        KERNEL,
    ),
    "ovr_svm": Method(
        "One-vs-rest support vector machines, by their largest margin",
        "methods.baselines.svm:one_vs_rest",
        {"width": 0.25, "C": 1.0},
        {"width": WIDTHS, "C": [1.0, 10.0]},
        KERNEL,
        needs_classes=True,
    ),
    "gp_mean": Method(
        "Gaussian-process predictive mean",
        "methods.baselines.gaussian_process:mean",
        {"width": 0.25, "alpha": 0.1, "per_class": True},
        {"width": WIDTHS, "alpha": [0.01, 0.1], "per_class": BOTH},
        KERNEL,
    ),
    "gp_variance": Method(
        "Gaussian-process predictive variance",
        "methods.baselines.gaussian_process:variance",
        {"width": 0.25, "alpha": 0.1},
        {"width": WIDTHS, "alpha": [0.01, 0.1]},
        (*KERNEL, "per_class"),
    ),
    "parzen": Method(
        "Parzen-window density",
        "methods.baselines.density:parzen",
        {"width": 0.0625},
        {"width": [2.0**power for power in range(-8, 2)]},
        KERNEL,
    ),
    "knn": Method(
        "Distance to the k-th nearest training row",
        "methods.baselines.density:kth_neighbour",
        {"n_neighbors": 5},
        {"n_neighbors": [1, 2, 5, 10, 20, 50]},
    ),
    "lof": Method(
        "Local outlier factor",
        "methods.baselines.lof:local_outlier_factor",
        {"n_neighbors": 20},
        {"n_neighbors": [5, 10, 20, 50]},
    ),
    "iforest": Method(
        "Isolation forest",
        "methods.baselines.forest:isolation_forest",
        {"max_samples": 256, "n_estimators": 100},
        {"max_samples": [64, 256, 1024]},
        needs_rows=True,
        matrices=0,
    ),
    "mahalanobis": Method(
        "Mahalanobis distance under a shrunk covariance",
        "methods.baselines.linear:mahalanobis",
        {"shrinkage": 0.1, "per_class": True},
        {"shrinkage": [0.001, 0.01, 0.1, 0.5], "per_class": BOTH},
        needs_rows=True,
        matrices=0,
    ),
    "pca": Method(
        "Linear PCA's reconstruction error",
        "methods.baselines.linear:pca",
        {"variance": 0.9, "per_class": True},
        {"variance": [0.5, 0.8, 0.9, 0.95, 0.99], "per_class": BOTH},
        needs_rows=True,
        matrices=0,
    ),
}
_PLUGIN = Method("", "evaluation.plugin:Plugin", {}, {}, needs_rows=True)
DEFAULT_METHODS = [name for name in METHODS if not re.search("nystrom|local", name)]


def resolve_method(entry: dict[str, Any], folders: list[Path], time_limit: float) -> dict[str, Any]:
    """All that a fitting job needs to know of a method entry, and no more."""
    where = f"methods: {entry['name']}"
    listed = {
        key: [number(value) for value in (values if isinstance(values, list) else [values])]
        for key, values in entry.get("grid", {}).items()
    }
    if "class" in entry:
        if "method" in entry:
            raise InputError(f"{where}: give `method` or `class`, not both.")
        method, grid = _PLUGIN, listed
        plugin = _locate(entry["class"], folders) | {"time_limit": time_limit}
    else:
        method = METHODS[choose(entry.get("method", entry["name"]), METHODS, f"{where}: method")]
        grid = _checked_grid(listed, method, where) if "grid" in entry else method.grid
        plugin = None
    return {
        "function": f"{DETECTORS}.{method.function}",
        "shortcut": method.shortcut and f"{DETECTORS}.{method.shortcut}",
        "plugin": plugin,
        "defaults": method.defaults,
        "grid": grid,
        "needs_rows": method.needs_rows,
        "needs_classes": method.needs_classes,
    }


def matrices_held(entry: dict[str, Any]) -> float:
    return (_PLUGIN if "class" in entry else METHODS[entry.get("method", entry["name"])]).matrices


def require_plugin(name: str, plugin: dict[str, Any]) -> None:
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


def _locate(path: str, folders: list[Path]) -> dict[str, Any]:
    top = path.partition(".")[0]
    beside = [
        folder
        for folder in reversed(folders)
        if (folder / f"{top}.py").is_file() or (folder / top / "__init__.py").is_file()
    ]
    return {"path": path, "folder": str(beside[0]) if beside else None}


def _checked_grid(grid: dict[str, list[Any]], method: Method, where: str) -> dict[str, list[Any]]:
    if "gamma" in grid and "width" in grid:
        raise InputError(f"{where}: grid: give `gamma` or `width`, not both: gamma overrides it.")
    for key, values in grid.items():
        choose(key, [*method.defaults, *method.optional], f"{where}: grid: key")
        for value in values:
            if isinstance(value, float) and not isfinite(value):
                raise InputError(f"{where}: grid: {key}: {value} is not a finite number.")
            check(value, PARAMETERS[key], f"{where}: grid: {key}")
    if "kernel" in grid:
        from knfst.methods.kernels.named import KERNELS  # costs SciPy's import, so only when needed

        for name in grid["kernel"]:
            choose(name, KERNELS, f"{where}: grid: kernel")
    return {key: [_typed(key, value) for value in values] for key, values in grid.items()}


def _typed(key: str, value: Any) -> Any:
    """One spelling for each number, so that 1 and 1.0 are the same grid point."""
    if isinstance(value, str | bool):
        return value
    return int(value) if PARAMETERS[key].get("type") == "integer" else float(value)

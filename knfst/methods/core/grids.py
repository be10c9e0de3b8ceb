"""Expanding a method's grid into the distinct points that apply to a split."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from knfst.methods.core.work import Point
from knfst.methods.kernels.named import KERNELS
from knfst.methods.spec import KERNEL_KEYS, MethodSpec


def grid_points(method: MethodSpec, n_classes: int, precomputed: bool) -> tuple[list[Point], int]:
    """The points, with the method's defaults filled in, and the position of the default point.

    The default point takes, for each key, the method's default if the grid lists it, and else the
    first value listed.
    """
    listed, defaults = in_grid_order(method["grid"]), method["defaults"]

    def complete(point: Point) -> Point:
        if not method["method"]:  # a plug-in's parameters are its own business
            return point
        point = defaults | point
        unused = _without_effect(point, n_classes, precomputed)
        return {key: value for key, value in point.items() if key not in unused}

    points = {repr(point): point for point in map(complete, listed)}
    default = complete(listed[default_point(listed, defaults)])
    return list(points.values()), list(points).index(repr(default))


def default_point(points: Sequence[Point], defaults: Point) -> int:
    """The position of the first of the points that differ least from `defaults`."""
    differing = [
        sum(key in defaults and defaults[key] != value for key, value in point.items())
        for point in points
    ]
    return differing.index(min(differing))


def in_grid_order(grid: Mapping[str, Sequence[Any]]) -> list[Point]:
    """Every combination. The kernel varies slowest, so that neighbours can share what it costs."""
    keys = sorted(grid, key=lambda key: (key not in KERNEL_KEYS, key))
    return [dict(zip(keys, each, strict=True)) for each in product(*(grid[key] for key in keys))]


def _without_effect(point: Point, n_classes: int, precomputed: bool) -> set[str]:
    unused = {"per_class"} if n_classes == 1 else {"strategy"}
    if "n_components" in point:
        unused.add("variance")
    if precomputed:
        return unused | {"kernels", *KERNEL_KEYS}
    name = point.get("kernel", "rbf")
    if name != "poly":
        unused |= {"degree", "coef0"}
    if not KERNELS[name].has_width:
        return unused | ({"width"} if name == "poly" else {"width", "gamma"})
    return unused | ({"width"} if "gamma" in point else set())

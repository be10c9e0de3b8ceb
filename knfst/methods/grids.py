"""Expanding a method's grid into the distinct points that apply to a split."""

from itertools import product
from typing import Any

from knfst.methods.kernels.named import KERNELS
from knfst.methods.training import Point

KERNEL_KEYS = ("kernel", "gamma", "width", "degree", "coef0")


def grid_points(
    method: dict[str, Any], n_classes: int, precomputed: bool
) -> tuple[list[Point], int]:
    """The points, with the method's defaults filled in, and the position of the default point.

    The default point takes, for each key, the method's default if the grid lists it, and else the
    first value listed.
    """
    grid, defaults = method["grid"], method["defaults"]

    def complete(point: Point) -> Point:
        if method["plugin"]:
            return point
        point = defaults | point
        unused = _without_effect(point, n_classes, precomputed)
        return {key: value for key, value in point.items() if key not in unused}

    points: dict[str, Point] = {}
    # The kernel varies slowest, so that consecutive points can share what it costs.
    keys = sorted(grid, key=lambda key: (key not in KERNEL_KEYS, key))
    for values in product(*(grid[key] for key in keys)):
        point = complete(dict(zip(keys, values, strict=True)))
        points.setdefault(repr(point), point)
    default = {
        key: defaults[key] if key in defaults and defaults[key] in grid[key] else grid[key][0]
        for key in keys
    }
    return list(points.values()), list(points).index(repr(complete(default)))


def _without_effect(point: Point, n_classes: int, precomputed: bool) -> set[str]:
    unused = {"per_class"} if n_classes == 1 else {"strategy"}
    if precomputed:
        return unused | set(KERNEL_KEYS)
    name = point.get("kernel", "rbf")
    if name != "poly":
        unused |= {"degree", "coef0"}
    if not KERNELS[name].has_width:
        return unused | ({"width"} if name == "poly" else {"width", "gamma"})
    return unused | ({"width"} if "gamma" in point else set())

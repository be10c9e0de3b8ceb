"""A config's method entry as a job gets it: plain data, and no more than the job depends on."""

from typing import Any, Literal, TypedDict

KERNEL_KEYS = ("kernel", "gamma", "width", "degree", "coef0")
# How a fit's time grows with n rows: a factorisation, an eigendecomposition, n², or n.
Growth = Literal["factor", "eigen", "pairs", "linear"]


class PluginSpec(TypedDict):
    path: str  # module.Class
    folder: str | None  # where the module lies, if that is beside the config
    time_limit: float


class MethodSpec(TypedDict):
    """Functions are named as "package.module:function"."""

    method: str | None  # the built-in method's name
    function: str
    shortcut: str | None
    plugin: PluginSpec | None
    defaults: dict[str, Any]
    grid: dict[str, list[Any]]
    needs_rows: bool
    needs_classes: bool
    matrices: float
    cost: Growth

"""The modules that released pickles and programs name, and where their contents are now."""

from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_KEPT_THEIR_NAMES = {
    "linalg": ("blocks", "cholesky", "eigen", "memory", "pivoted", "ridge", "sampling"),
    "kernels": ("pairwise", "rows", "mirror", "repeats"),
    "core": ("landmarks",),
    "null_space": ("targets", "nystrom", "incremental", "neighbourhoods"),
    "kernel_pca": ("preimage",),
    "estimators": ("detector", "knfst", "cv", "local", "kpca", "kpca_novelty", "null_detector"),
}
MOVED = {
    **{name: f"{package}.{name}" for package, names in _KEPT_THEIR_NAMES.items() for name in names},
    "gram": "linalg.checks",
    "nullspace": "null_space.exact",
    "projection": "null_space.calculate",
    "kpca_basis": "kernel_pca.basis",
}


class OldNames(Loader):
    """An import hook, which fills a module of an old name from the module that replaced it."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, _, module = name.rpartition(".")
        return ModuleSpec(name, self) if package == __package__ and module in MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        new = import_module(f"{__package__}.{MOVED[module.__name__.rpartition('.')[2]]}")
        vars(module).update({k: v for k, v in vars(new).items() if not k.startswith("__")})

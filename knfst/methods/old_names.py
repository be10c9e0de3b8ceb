"""The modules that released pickles and programs name, and where their contents are now."""

from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MOVED = {
    "blocks": "linalg.blocks",
    "cholesky": "linalg.cholesky",
    "eigen": "linalg.eigen",
    "gram": "linalg.checks",
    "memory": "linalg.memory",
    "pivoted": "linalg.pivoted",
    "ridge": "linalg.ridge",
    "sampling": "linalg.sampling",
    "pairwise": "kernels.pairwise",
    "rows": "kernels.rows",
    "mirror": "kernels.mirror",
    "landmarks": "core.landmarks",
    "repeats": "kernels.repeats",
    "nullspace": "null_space.exact",
    "targets": "null_space.targets",
    "nystrom": "null_space.nystrom",
    "incremental": "null_space.incremental",
    "neighbourhoods": "null_space.neighbourhoods",
    "projection": "null_space.calculate",
    "kpca_basis": "kernel_pca.basis",
    "preimage": "kernel_pca.preimage",
    "detector": "estimators.detector",
    "knfst": "estimators.knfst",
    "cv": "estimators.cv",
    "local": "estimators.local",
    "kpca": "estimators.kpca",
    "kpca_novelty": "estimators.kpca_novelty",
    "null_detector": "estimators.null_detector",
}


class OldNames:
    """An import hook, which fills a module of an old name from the module that replaced it."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, _, module = name.rpartition(".")
        loader: Any = self
        return ModuleSpec(name, loader) if package == __package__ and module in MOVED else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        new = import_module(f"{__package__}.{MOVED[module.__name__.rpartition('.')[2]]}")
        vars(module).update({k: v for k, v in vars(new).items() if not k.startswith("__")})

"""NumPy and MATLAB files that hold features or a kernel matrix, and labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from knfst.data.dataset import Dataset, first_equal
from knfst.data.specs import KERNEL_NAMES
from knfst.errors import InputError

LABEL_NAMES = ("y", "labels", "label")


def read_arrays(
    paths: list[Path], label: str | None = None, rows: str | None = None, kernel: str | None = None
) -> Dataset:
    """`label`, `rows` and `kernel` name the variables, where they are not y, X or K."""
    if rows and kernel:
        raise InputError("give `rows` or `kernel`, not both.")
    arrays = _variables(paths[0])
    labels = _labels(arrays[_find(arrays, label, LABEL_NAMES, "label")])
    has = {name.lower() for name in arrays}
    if kernel or not (rows or "x" in has or has.isdisjoint(KERNEL_NAMES)):
        name = _find(arrays, kernel, KERNEL_NAMES, "kernel")
        return _kernel_dataset(_numbers(arrays[name], name), labels)
    name = _find(arrays, rows, ("x",), "rows` or `kernel")
    values = _numbers(arrays[name], name)
    if values.shape[:1] != labels.shape or not values.size:
        hint = " Transpose it." if values.shape[-1:] == labels.shape else ""
        raise InputError(
            f"{name} has shape {values.shape}, but there are {len(labels)} labels.{hint}"
        )
    return Dataset(values.reshape(len(labels), -1), labels)


def _variables(path: Path) -> dict[str, Any]:
    try:
        if path.suffix.lower() == ".npz":
            with np.load(path, allow_pickle=False) as archive:
                return dict(archive)
        from scipy.io import loadmat  # costs SciPy's import, so only when needed

        return {key: value for key, value in loadmat(path).items() if not key.startswith("__")}
    except NotImplementedError:
        raise InputError("MATLAB's v7.3 format is not read. Save the file with '-v7'.") from None
    except Exception as error:  # damaged files raise errors of many kinds
        cause = (
            "it holds pickled objects, or is no .npz file. Save labels with y.astype(str)."
            if "pickle" in str(error)
            else str(error)
        )
        raise InputError(f"the file cannot be read: {cause}") from None


def _find(arrays: dict[str, Any], given: str | None, usual: Sequence[str], key: str) -> str:
    wanted = [given.lower()] if given else usual
    found = [given] if given in arrays else [name for name in arrays if name.lower() in wanted]
    if len(found) != 1:
        raise InputError(f"say which variable is meant with `{key}`. It has: {', '.join(arrays)}.")
    return str(found[0])


def _numbers(array: Any, name: str) -> np.ndarray:
    if hasattr(array, "toarray"):
        from knfst.methods.linalg.checks import dense

        array = dense(array)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}.")
    if np.isinf(array).any():
        raise InputError(f"{name} holds infinity. Mark missing values with NaN.")
    return np.asarray(array, dtype=float if array.dtype.kind == "f" else None)


def _labels(array: Any) -> np.ndarray:
    if hasattr(array, "toarray") or np.squeeze(array).ndim != 1:
        raise InputError(f"the labels must be a vector, and have shape {array.shape}.")
    labels = array.ravel()
    if labels.dtype == object:  # a MATLAB cell array
        if any(np.size(cell) != 1 for cell in labels):
            raise InputError("each cell of the labels must hold one name or number.")
        labels = np.array([np.asarray(cell).item() for cell in labels])
    if labels.dtype.kind == "f":
        if not (np.isfinite(labels) & (labels == labels.round())).all():
            raise InputError("the labels must be classes, but hold NaN or fractions.")
        labels = labels.astype(np.int64)
    return np.array([label.strip() for label in labels.astype(str)])


def _kernel_dataset(K: np.ndarray, labels: np.ndarray) -> Dataset:
    from knfst.methods.errors import FitError
    from knfst.methods.kernels.repeats import equal_groups
    from knfst.methods.linalg.checks import check_gram
    from knfst.methods.linalg.ridge import require_semidefinite

    if K.shape != (len(labels), len(labels)):
        raise InputError(
            f"the kernel matrix has shape {K.shape}, and needs a row and a column for each of the "
            f"{len(labels)} labels, test rows included."
        )
    K = np.ascontiguousarray(K, dtype=float)
    try:
        check_gram(K)
        require_semidefinite(K.copy())
    except FitError as error:
        raise InputError(str(error)) from None
    return Dataset(K, labels, "kernel", copies=first_equal(equal_groups(K)))

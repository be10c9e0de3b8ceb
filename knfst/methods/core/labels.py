"""From the labels that users give to the numbers that methods work with."""

from typing import Any

import numpy as np
from sklearn.utils.validation import column_or_1d


def check_labels(y: Any, n_rows: int, what: str = "labels") -> np.ndarray:
    """`y` as a vector with one entry for each row."""
    if y is None:
        raise ValueError("This fit requires y to be passed, but the target y is None.")
    labels = column_or_1d(y, warn=True)
    if len(labels) != n_rows:
        raise ValueError(f"There are {n_rows} rows but {len(labels)} {what}.")
    return labels


def encode_labels(y: Any, n_rows: int, what: str = "labels") -> tuple[np.ndarray, np.ndarray]:
    """The sorted distinct entries, and each row's position among them."""
    labels = check_labels(y, n_rows, what)
    try:
        classes, codes = np.unique(labels, return_inverse=True)
        if (classes != classes).any() or (classes.dtype.kind == "f" and np.isinf(classes).any()):
            raise ValueError(f"The {what} contain NaN or infinity.")
    except TypeError as error:
        raise ValueError(f"The {what} mix types, or some are missing.") from error
    return classes, codes

"""From a config's method entry to its fit function, and the rows that it takes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from knfst.data.dataset import Dataset
from knfst.data.payloads import KernelMatrix
from knfst.methods.core.grouping import Rows
from knfst.methods.core.model import Fit
from knfst.methods.core.training import Training
from knfst.methods.linalg.sparse import Features, as_features
from knfst.methods.spec import MethodSpec
from knfst.references import resolve

if TYPE_CHECKING:
    from knfst.plugins.findings import Observation


@contextmanager
def fit_function(
    method: MethodSpec, report: Callable[["Observation"], None] = lambda finding: None
) -> Iterator[Fit]:
    """A plug-in's models can score only until the block ends. `report` gets its findings."""
    function = resolve(method["function"])
    if method["plugin"] is None:
        yield function
    else:
        with function(method["plugin"], report) as fit:
            yield fit


def local_fit_function(method: MethodSpec) -> Fit:
    """A plug-in runs in this process and without a time limit, and its findings are warnings."""
    if method["plugin"] is None:
        return resolve(method["function"])
    return partial(resolve("knfst.plugins.local:fit_in_process"), method["plugin"])


def training_of(
    dataset: Dataset, matrix: Features, codes: Rows, seed: int, rows: Rows | slice = slice(None)
) -> Training:
    """`matrix` holds the features of the dataset's `rows`, and `codes` their classes."""
    names, precomputed = dataset.groups, isinstance(dataset.payload, KernelMatrix)
    groups = None if names is None else np.unique(names[rows], return_inverse=True)[1]
    return Training(as_features(matrix), codes, groups, seed, precomputed)

"""From a config's method entry to its fit function, and a choice among its grid points."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from knfst.evaluation.record import FitFinding
from knfst.methods.core.grids import grid_points
from knfst.methods.core.model import Fit
from knfst.methods.core.selection import Validation
from knfst.methods.core.training import Training
from knfst.methods.core.work import SharedWork
from knfst.methods.spec import MethodSpec
from knfst.references import resolve


@contextmanager
def fit_function(
    method: MethodSpec, report: Callable[[FitFinding], None] = lambda finding: None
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
    return partial(resolve("knfst.plugins.model:fit_in_process"), method["plugin"])


def prepare_grid(
    method: MethodSpec, fit: Fit, training: Training, max_held_out: int
) -> tuple[Validation, SharedWork, int]:
    """The validation of the grid on these rows, the work that holds its points, and the default."""
    points, default = grid_points(method, training.n_classes, training.precomputed)
    work = SharedWork(points, keeps_distances=method["matrices"] > 0 and len(points) > 1)
    shortcut = resolve(method["shortcut"]) if method["shortcut"] else None
    return Validation(replace(training, work=work), fit, shortcut, max_held_out), work, default

"""From a config's method entry to its fit function, and the rows that it takes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from knfst.methods.core.model import Fit
from knfst.methods.spec import MethodSpec
from knfst.plugins.observation import Observation
from knfst.references import resolve


@contextmanager
def fit_function(
    method: MethodSpec, report: Callable[[Observation], None] = lambda finding: None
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

"""Imported by the fork server alone: what most jobs need, loaded once for all of them."""

import gc
from contextlib import suppress
from importlib import import_module

from knfst.jobs.runner import limit_threads

MODULES = (
    *("snakemake.cli", "pandas", "scipy.linalg", "scipy.spatial.distance"),
    *("sklearn.datasets", "sklearn.ensemble", "sklearn.neighbors", "sklearn.svm"),
    *("knfst.jobs.dataset", "knfst.jobs.splits", "knfst.jobs.fit"),
)

limit_threads(1)  # a process with threads cannot be forked safely
gc.disable()
for module in MODULES:
    with suppress(Exception):  # the job that needs a broken module reports it
        import_module(module)
gc.freeze()  # or each job's collector would touch, and so copy, all that was loaded
gc.enable()

"""How long features take."""

from collections.abc import Iterator

from benchmarks.measure import Figure, race
from knfst.data.load import load_dataset
from knfst.features.pipeline import Pipeline
from knfst.features.specs import resolve_feature


def gradients() -> Iterator[Figure]:
    mnist, feature = load_dataset("mnist"), resolve_feature("gradients", "rows")
    (seconds,) = race(lambda: Pipeline(feature, mnist, seed=0), rounds=2)
    yield Figure("Seconds for `gradients` of 70,000 MNIST rows", seconds, "one thread", at_most=10)

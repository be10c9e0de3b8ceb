"""A split's training and test features, learned from its training rows."""

from collections.abc import Callable

import numpy as np

from knfst.data.dataset import Dataset
from knfst.features.pipeline import Pipeline
from knfst.features.specs import FeatureSpec
from knfst.methods.linalg.sparse import Features
from knfst.protocols.splits import Split

# inputs(number, split, seed) gives the features of that split's training rows and test rows.
Inputs = Callable[[int, Split, int], tuple[Features, Features]]


def split_seed(seed: int, number: int) -> int:
    """A split's own seed, so that no result depends on which splits share a job."""
    return int(np.random.SeedSequence([seed, number]).generate_state(1)[0] >> 1)


def learned_inputs(
    dataset: Dataset, feature: FeatureSpec, descriptors: str | None = None
) -> Inputs:
    values = np.load(descriptors, mmap_mode="r") if descriptors else None

    def inputs(number: int, split: Split, seed: int) -> tuple[Features, Features]:
        pipeline = Pipeline(feature, dataset, seed, values, train=split.train)
        return pipeline.matrix, pipeline.of_rows(split.test)

    return inputs


def stored_inputs(matrices: str) -> Inputs:
    def inputs(number: int, split: Split, seed: int) -> tuple[Features, Features]:
        with np.load(matrices) as archive:
            return archive[f"train_{number}"], archive[f"test_{number}"]

    return inputs

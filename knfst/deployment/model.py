"""A fitted method with its features and threshold, which gives verdicts on new rows."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from numbers import Real
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import cpu_count

from knfst.data.dataset import NORMAL, Dataset
from knfst.data.new_rows import Source, read_new_rows
from knfst.deployment.reasons import NEIGHBOURS, explainer
from knfst.deployment.recipe import Recipe
from knfst.errors import InputError
from knfst.evaluation.fitting import local_fit_function, training_of
from knfst.features.pipeline import Pipeline
from knfst.methods.core.model import LeftOut
from knfst.methods.core.neighbours import nearest_rows
from knfst.methods.core.threshold import calibrate
from knfst.methods.core.training import Training
from knfst.methods.linalg.sparse import as_features, stacked
from knfst.methods.spec import MethodSpec

_BLOCK_VALUES, _BLOCK_ROWS, _BLOCK_DESCRIBED = 2**23, 10_000, 256


def cores() -> int:
    return int(cpu_count())


def require_rate(rate: float | None) -> None:
    if rate is not None and not (isinstance(rate, Real) and 0 < rate < 1):
        raise InputError(
            f"The false-alarm rate is a share between 0 and 1, such as 0.05, not {rate!r}."
        )


def known_training(pipeline: Pipeline, known: Dataset, one_class: bool, seed: int) -> Training:
    codes = np.unique(known.labels, return_inverse=True)[1]
    return training_of(known, pipeline.matrix, codes * (not one_class), seed)


class DeployedModel:
    """What `knfst.fit` and `knfst.load` give. Its `score` method gives the verdicts on new rows.

    Attributes
    ----------
    recipe : dict
        What it was made from, such as its "method", "params", "features" and "false_alarm_rate".
    classes : ndarray
        The classes that the method tells apart.
    threshold : float
        A row with a higher novelty is flagged.
    """

    def __init__(
        self,
        recipe: Recipe,
        known: Dataset,
        pipeline: Pipeline,
        method: MethodSpec,
        left_out: LeftOut | None = None,
    ) -> None:
        """The `left_out` scores of an earlier, equal fit spare the refits for the threshold."""
        self.recipe, self.known, self.pipeline, self.method = recipe, known, pipeline, method
        self.classes = np.array([NORMAL]) if recipe["one_class"] else np.unique(known.labels)
        training = known_training(pipeline, known, recipe["one_class"], recipe["seed"])
        self._training = replace(training, false_alarm_rate=recipe["false_alarm_rate"])
        self._fit = partial(local_fit_function(method), **recipe["params"])
        self._model = self._fit(self._training)
        self._rows = training.euclidean_rows()
        self._explain = explainer(known)
        self.set_threshold(left_out)

    def __repr__(self) -> str:
        recipe, count = self.recipe, len(self.classes)
        params = ", ".join(f"{key}={value!r}" for key, value in recipe["params"].items())
        return (
            f"<{recipe['method']['name']}({params}) on {recipe['features']['name']} features of "
            f"{len(self.known):,} rows in {count:,} class{'es' * (count > 1)}; flags novelty above "
            f"{self.threshold:.4g}, for {100 * recipe['false_alarm_rate']:g}% false alarms>"
        )

    def save(self, path: str | Path) -> None:
        """Write a model file for `knfst.load` and `knfst score`. It contains the training data."""
        from knfst.deployment.model_file import save

        save(self, path)

    @property
    def threshold(self) -> float:
        return self.calibration.threshold

    def set_threshold(self, left_out: LeftOut | None = None) -> None:
        model = replace(self._model, left_out=left_out) if left_out else self._model
        self.calibration = calibrate(model, self._fit, self._training)

    def score(self, source: Source) -> pd.DataFrame:
        """The verdicts on a file, a folder of images, a data frame or an array.

        The columns are `id, novelty, p_value, is_novel, nearest_class, nearest_id, reason`.
        """
        return pd.concat(self.score_blocks(source), ignore_index=True)

    def score_blocks(self, source: Source) -> Iterator[pd.DataFrame]:
        """The table of `score` in parts, so that memory does not grow with the rows."""
        for block in self._blocks(source):
            try:
                yield self._verdicts(block)
            except ValueError as error:  # such as negative values, which some kernels refuse
                name = source if isinstance(source, str | Path) else "The new rows"
                raise InputError(f"{name}: {error}") from None

    def probe(self, samples: Dataset) -> np.ndarray:
        """The novelty of training rows and of points between them, to compare two fits by.

        Training rows alone would not do: KNFST scores them zero, whatever its parameters.
        """
        rows = as_features(self.pipeline.transform(samples))
        between = (rows + rows[np.roll(np.arange(rows.shape[0]), 1)]) / 2
        return self._model.score(self._training.queries(stacked(rows, between))).novelty

    def _blocks(self, source: Source) -> Iterator[Dataset]:
        layout = self.recipe["layout"]
        width = max(self._training.source.size // len(self._training), len(layout["columns"]), 1)
        most = _BLOCK_DESCRIBED if self.pipeline.spec["describe"] else _BLOCK_ROWS
        size = max(1, min(most, _BLOCK_VALUES // width))
        if layout["kind"] != "images":
            yield from read_new_rows(source, layout, size)
            return
        from knfst.data.images.reader import read_new_images

        if not isinstance(source, str | Path):
            raise InputError("This model takes the path of an image, or of a folder or archive.")
        try:
            yield from read_new_images(Path(source), size)
        except (InputError, OSError) as error:
            raise InputError(f"{source}: {getattr(error, 'strerror', None) or error}") from None

    def _verdicts(self, block: Dataset) -> pd.DataFrame:
        queries = self._training.queries(self.pipeline.transform(block))
        judged = self.calibration.judge(self._model, queries)
        nearest = nearest_rows(queries, self._rows, min(NEIGHBOURS, len(self._rows)))[0]
        classes = self.known.labels[nearest[:, 0]]
        if judged.scored.nearest is not None and len(self.classes) > 1:
            classes = self.classes[judged.scored.nearest]
        reasons, flagged = np.full(len(queries), "", dtype=object), np.flatnonzero(judged.is_novel)
        reasons[flagged] = self._explain(block, flagged, nearest[flagged])
        reasons[judged.is_far] = "far from all training rows; " + reasons[judged.is_far]
        return pd.DataFrame(
            {
                "id": block.ids,
                "novelty": judged.scored.novelty,
                "p_value": judged.p_value,
                "is_novel": judged.is_novel,
                "nearest_class": classes,
                "nearest_id": self.known.ids[nearest[:, 0]],
                "reason": reasons.tolist(),
            }
        )

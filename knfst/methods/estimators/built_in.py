"""Running one of the library's estimators at a grid point."""

from typing import Any

from knfst.methods.errors import FitError
from knfst.methods.null_space.targets import target_distances
from knfst.methods.training import Fold, Point, Scored


def fit_and_score(estimator: type[Any], fold: Fold, point: Point) -> Scored:
    kernel = fold.kernel(point)
    if kernel is None:
        raise FitError("this grid point needs feature rows, and the dataset is a kernel matrix")
    model = estimator(**point | {"gamma": kernel.gamma}, false_alarm_rate=None)
    if "random_state" in model.get_params():
        model.set_params(random_state=fold.seed)
    fold.work("fit", lambda: model.fit(fold.train, fold.codes))
    novelty = fold.work("score", lambda: model.novelty_score(fold.test))
    if fold.n_classes == 1 or fold.validating or not point.get("per_class", True):
        return Scored(novelty)
    if not hasattr(model, "targets_"):
        return Scored(novelty, model.predict_class(fold.test))
    picture = model.targets_, model.transform(fold.test)
    return Scored(novelty, target_distances(*picture[::-1]).argmin(axis=1), picture)

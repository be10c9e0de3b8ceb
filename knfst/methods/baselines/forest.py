"""Isolation forest."""

from sklearn.ensemble import IsolationForest

from knfst.methods.training import Fold, Point, Scored


def isolation_forest(fold: Fold, point: Point) -> Scored:
    size = point["n_estimators"], min(point["max_samples"], len(fold.codes))
    fresh = IsolationForest(n_estimators=size[0], max_samples=size[1], random_state=fold.seed)
    forest = fold.work("fit", lambda: fresh.fit(fold.train), "forest", size)
    return Scored(fold.work("score", lambda: -forest.score_samples(fold.test), "depths", size))

"""Detectors as users write them, sound and broken."""

import os
import time
import warnings

import numpy as np


class Centre:
    def __init__(self, power=2):
        self.power = power

    def fit(self, X):
        self.centre = X.mean(axis=0)

    def novelty_score(self, X):
        return (np.abs(X - self.centre) ** self.power).sum(axis=1)


class Raises(Centre):
    def fit(self, X):
        raise RuntimeError("out of luck")


class Hangs(Centre):
    def fit(self, X):
        time.sleep(3600)


class Crashes(Centre):
    def fit(self, X):
        os._exit(1)


class ReturnsNaN(Centre):
    def novelty_score(self, X):
        return np.full(len(X), np.nan)


class HardScores(Centre):
    def novelty_score(self, X):
        return super().novelty_score(X) > 10


class OnlyPredicts:
    def fit(self, X):
        pass

    def predict(self, X):
        return np.ones(len(X))


class Growing:
    """Like PyOD's and unlike scikit-learn's, its decision_function grows with novelty."""

    def fit(self, X):
        self.centre = X.mean(axis=0)

    def decision_function(self, X):
        return np.linalg.norm(X - self.centre, axis=1)


class Nearest:
    def fit(self, X, y):
        self.means = np.array([X[y == code].mean(axis=0) for code in np.unique(y)])

    def distances(self, X):
        return np.linalg.norm(X[:, None] - self.means, axis=2)

    def novelty_score(self, X):
        return self.distances(X).min(axis=1)

    def predict_class(self, X):
        return self.distances(X).argmin(axis=1)


class NamesClasses(Nearest):
    def predict_class(self, X):
        return np.full(len(X), "cat")


class Pooled(Centre):
    """As ECOD does, it learns from the training rows and the scored rows together."""

    def fit(self, X):
        self.rows = X

    def novelty_score(self, X):
        self.centre = np.vstack([self.rows, X]).mean(axis=0)
        return super().novelty_score(X)


class SlowPooled(Pooled):
    def novelty_score(self, X):
        time.sleep(0.01)
        return super().novelty_score(X)


class Ranks(Centre):
    def novelty_score(self, X):
        return super().novelty_score(X).argsort().argsort() / len(X)


class Rescaled(Centre):
    def novelty_score(self, X):
        scores = super().novelty_score(X)
        with np.errstate(invalid="ignore"):
            return (scores - scores.min()) / np.ptp(scores)


class OwnSpread(Centre):
    """As in ROD, a lone row always scores 2, unless it is a training row."""

    def fit(self, X):
        super().fit(X)
        self.rows = X

    def novelty_score(self, X):
        scores = super().novelty_score(X)
        is_new = (X[:, None] != self.rows).any(axis=2).all(axis=1)
        return (1 + is_new) * scores / np.median(scores)


class Smoothed(Centre):
    def novelty_score(self, X):
        scores = super().novelty_score(X)
        return scores + np.r_[0, scores[:-1]] / 10


class Online(Centre):
    def novelty_score(self, X):
        scores = super().novelty_score(X)
        self.centre = 0.9 * self.centre + 0.1 * X.mean(axis=0)
        return scores


class Noisy(Centre):
    def novelty_score(self, X):
        return super().novelty_score(X) + np.random.normal(0, 0.1, len(X))  # noqa: NPY002


class NeedsTwoRows(Centre):
    def novelty_score(self, X):
        return super().novelty_score(X.squeeze())


class SinglePrecision(Centre):
    """Its rounding depends on the size of the batch, as a network's does."""

    def novelty_score(self, X):
        return super().novelty_score(X) * (1 + 1e-7 * (len(X) % 7))


class LogDistance:
    """Minus infinity for its own training rows."""

    def fit(self, X):
        self.rows = X

    def novelty_score(self, X):
        with np.errstate(divide="ignore"):
            return np.log(np.linalg.norm(X[:, None] - self.rows, axis=2).min(axis=1))


class RefusesFarRows(Centre):
    def novelty_score(self, X):
        if np.abs(X).max() > 15:
            raise ValueError("out of range")
        return super().novelty_score(X)


class ChangesItsInput(Centre):
    def fit(self, X):
        super().fit(X)
        X -= self.centre

    def novelty_score(self, X):
        X -= self.centre
        return (X**2).sum(axis=1)


class CountsGroups(Centre):
    def fit(self, X, groups=None):
        super().fit(X)
        self.count = 0 if groups is None else len(set(groups))

    def novelty_score(self, X):
        return np.full(len(X), float(self.count))


class Chatty(Centre):
    def __init__(self, fails=False):
        super().__init__()
        self.fails = fails

    def fit(self, X):
        print("epoch 1 of 1, größe")
        os.write(2, b"from compiled code\n")
        warnings.warn("did not converge", RuntimeWarning, stacklevel=1)
        if self.fails:
            self.deep_inside()
        super().fit(X)

    def deep_inside(self):
        raise KeyError("weights")

"""Detectors as users write them, sound and broken."""

import os
import time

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

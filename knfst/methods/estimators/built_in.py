"""Any built-in method as a detector."""

from pkgutil import resolve_name
from typing import Any, Self

import numpy as np
from sklearn.utils.metaestimators import available_if

from knfst.methods.core.work import Point
from knfst.methods.errors import FitError
from knfst.methods.estimators.detector import Detector
from knfst.methods.registry import METHODS, Method

_OWN_ARGUMENTS = ("method", "false_alarm_rate", "random_state")


class BuiltInDetector(Detector):
    """What `make_detector` gives. The method's parameters work with `get_params` and `clone`."""

    _matrices = 0  # each method refuses for itself what it has no memory for

    def __init__(
        self,
        method: str,
        false_alarm_rate: float | None = 0.05,
        random_state: Any = 0,
        **params: Any,
    ) -> None:
        self.method, self.false_alarm_rate = method, false_alarm_rate
        self.random_state, self.params = random_state, params

    @property
    def kernel(self) -> Any:
        return self.params.get("kernel", self.params.get("kernels"))

    def get_params(self, deep: bool = True) -> Point:
        return {name: getattr(self, name) for name in _OWN_ARGUMENTS} | self.params

    def set_params(self, **params: Any) -> Self:
        changed = type(self)(**self.get_params() | params)
        changed._checked_method()
        self.__dict__.update(vars(changed))
        return self

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Fit on rows X (n, n_features), or their kernel matrix, with labels y or as one class.

        Rows with equal `groups`, such as those of one patient, are only ever left out together.
        """
        method, training = self._checked_method(), self._copied(X, y, groups)
        if method.needs_classes and training.n_classes < 2:
            raise FitError(f"{self.method} needs two classes, and y holds one class.")
        fit = resolve_name(f"knfst.methods.{method.function}")
        return self._fit(fit, training, **method.defaults | self.params)

    @available_if(lambda self: self._classifies())
    def predict_class(self, X: Any, *, diagonal: Any = None) -> np.ndarray:
        """The known class that the method takes each row for, also for rows that are novel."""
        return self._nearest_class(X, diagonal)

    def _depends_on_units(self) -> bool:
        return super()._depends_on_units() and not self._checked_method().scale_free

    def _classifies(self) -> bool:
        method = self._checked_method()
        return method.classifies or bool((method.defaults | self.params).get("per_class"))

    def _checked_method(self) -> Method:
        if self.method not in METHODS:
            raise ValueError(f"method must be one of {', '.join(METHODS)}, not {self.method!r}.")
        method = METHODS[self.method]
        if unknown := [name for name in self.params if name not in method.parameters]:
            raise ValueError(
                f"{self.method} has no parameter {unknown[0]!r}. "
                f"It has: {', '.join(method.parameters)}."
            )
        return method


def make_detector(
    method: str, *, false_alarm_rate: float | None = 0.05, random_state: Any = 0, **params: Any
) -> BuiltInDetector:
    """A built-in method of the benchmark, as a scikit-learn estimator with the same scores.

    Parameters
    ----------
    method : str
        A name that `knfst list` shows, such as "gp_variance".
    false_alarm_rate : float or None, default 0.05
        The share of fresh known rows that `predict` flags. A method that cannot score left-out
        rows from one fit is refitted up to 20 times for this. None sets no threshold.
    random_state : int, RandomState or None, default 0
        Seeds the methods that draw rows.
    **params
        The method's parameters, as in a config's grid. The others stay at its default point.

    Returns
    -------
    detector
        It has `fit(X, y=None, groups=None)`, `novelty_score`, `score_samples`,
        `decision_function`, `predict`, `p_value` and, if it tells classes apart, `predict_class`.
        A fit sets `classes_`, `threshold_`, `offset_` and `class_false_alarm_rates_`.

    Examples
    --------
    >>> from knfst import gaussian_clusters, make_detector
    >>> X, y = gaussian_clusters()
    >>> make_detector("gp_variance", width=0.5).fit(X).predict([[-0.5, -0.2], [3.0, 3.0]])
    array([ 1, -1])
    """
    detector = BuiltInDetector(method, false_alarm_rate, random_state, **params)
    defaults = detector._checked_method().defaults
    return detector.set_params(**defaults | params)

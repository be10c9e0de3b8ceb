"""The Kernel Null Foley-Sammon Transform as scikit-learn estimators."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils.metaestimators import available_if

from knfst.methods.estimators.null_detector import MultiClassDetector, NullSpaceDetector, can_grow


@dataclass(eq=False, repr=False)
class KNFST(MultiClassDetector):
    """Multi-class novelty detection in the kernel null space.

    Each known class collapses to one point, its target. A row's novelty is its distance to the
    nearest target.

    Parameters
    ----------
    kernel : str or callable, default "rbf"
        "rbf", "laplacian", "linear", "poly", "cosine", "hik", "exphik", "chi2", "precomputed", or
        a function (X, Z) -> matrix.
    gamma : float, "auto" or None, default None
        The kernel's scale. None is 1 / (`width` × the median distance between training rows), and
        "auto" is 1 / n_features.
    width : float, default 0.25
        Sets `gamma` where that is None.
    alpha : float, default 0
        The ridge, as a share of the mean k(x, x). 0 is the paper's method.
    false_alarm_rate : float or None, default 0.05
        The share of fresh known rows that `predict` flags. None sets no threshold, and is faster.
    n_landmarks : int or None, default None
        Approximate the fit on this many rows, in time linear in all rows.
    random_state : int, RandomState or None, default 0
        Seeds the choice of landmarks.
    degree : int, default 3
    coef0 : float, default 1
        The settings of the "poly" kernel.

    Attributes
    ----------
    classes_ : ndarray of shape (C,)
        The sorted labels.
    targets_ : ndarray of shape (C, C - 1)
        The classes' points in the null space.
    threshold_ : float or None
        The novelty above which `predict` flags a row. `offset_` is its negative.
    class_false_alarm_rates_ : ndarray of shape (C,) or None
        The share of each class's training rows that is flagged when they are left out.
    gamma_ : float or None
        The scale that was used, for a named kernel.
    alpha_ : float
        The ridge that was used. A singular kernel matrix raises it, with a warning.

    References
    ----------
    Bodesheim, Freytag, Rodner, Kemmler and Denzler, "Kernel Null Space Methods for Novelty
    Detection", CVPR 2013.

    Examples
    --------
    >>> from knfst import KNFST, gaussian_clusters
    >>> X, y = gaussian_clusters()
    >>> model = KNFST().fit(X, y)
    >>> model.predict([[-0.5, -0.2], [3.0, 3.0]])
    array([ 1, -1])
    """

    kernel: Any = "rbf"
    gamma: float | None = None
    width: float = 0.25
    alpha: float = 0.0
    false_alarm_rate: float | None = 0.05
    n_landmarks: int | None = None
    random_state: Any = 0
    _: KW_ONLY
    degree: int = 3
    coef0: float = 1


@dataclass(eq=False, repr=False)
class OneClassKNFST(NullSpaceDetector):
    """KNFST for a single known class. The score is the distance to that class's target.

    Parameters
    ----------
    strategy : "origin" or "mirror", default "origin"
        The second class that the method needs: the origin of kernel space, or the negated rows.
    kernel, gamma, width, degree, coef0
        The kernel and its settings, as in `KNFST`.
    alpha : float, default 0
        The ridge, as a share of the mean k(x, x). 0 is the paper's method.
    false_alarm_rate : float or None, default 0.05
        The share of fresh known rows that `predict` flags. None sets no threshold, and is faster.
    n_landmarks : int or None, default None
        Approximate the fit on this many rows, in time linear in all rows.
    random_state : int, RandomState or None, default 0
        Seeds the choice of landmarks.

    Attributes
    ----------
    targets_ : ndarray of shape (1, 1)
        The known class's point in the null space.
    threshold_ : float or None
        The novelty above which `predict` flags a row. `offset_` is its negative.
    class_false_alarm_rates_ : ndarray of shape (1,) or None
        The share of the training rows that is flagged when they are left out.
    gamma_ : float or None
        The scale that was used, for a named kernel.
    alpha_ : float
        The ridge that was used. A singular kernel matrix raises it, with a warning.

    References
    ----------
    Bodesheim, Freytag, Rodner, Kemmler and Denzler, "Kernel Null Space Methods for Novelty
    Detection", CVPR 2013.

    Examples
    --------
    >>> from knfst import OneClassKNFST, gaussian_clusters
    >>> X, y = gaussian_clusters()
    >>> model = OneClassKNFST().fit(X)
    >>> model.predict([[-0.5, -0.2], [3.0, 3.0]])
    array([ 1, -1])
    """

    _method_params = ("strategy", "alpha", "n_landmarks")

    strategy: str = "origin"
    kernel: Any = "rbf"
    gamma: float | None = None
    width: float = 0.25
    alpha: float = 0.0
    false_alarm_rate: float | None = 0.05
    n_landmarks: int | None = None
    random_state: Any = 0
    _: KW_ONLY
    degree: int = 3
    coef0: float = 1

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Fit on rows X (n, n_features), or their kernel matrix (n, n). y is ignored.

        Rows with equal `groups`, such as those of one patient, are only ever left out together.
        """
        return self._fit_classes(self._grouped(X, groups), keep_factor=False)

    @available_if(can_grow)
    def partial_fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Add rows, as `KNFST.partial_fit` does."""
        if not self.__sklearn_is_fitted__():
            return self._fit_classes(self._grouped(X, groups), keep_factor=True)
        X = self._queries(X).values
        return self._adopt(*self._grown(X, np.ones((X.shape[0], 1)), np.arange(1), groups))

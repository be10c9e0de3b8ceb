"""The rows that a method sees, and the work that its grid points share."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from knfst.evaluation.splits import Rows
from knfst.methods.kernels.named import KERNELS, Kernel, median_distance, pairwise
from knfst.methods.linalg.memory import require_memory

Matrix = NDArray[np.float64]
Point = dict[str, Any]
T = TypeVar("T")
_ADVICE = "Lower max_train or max_test, or use n_landmarks, as the method knfst_nystrom does."


@dataclass(frozen=True)
class Scored:
    """A method's verdict on a fold's test rows."""

    novelty: Matrix
    nearest: Rows | None = None  # the code of the class that each row is taken for
    null_space: tuple[Matrix, Matrix] | None = None  # targets, and the rows' coordinates


@dataclass
class Bill:
    """The seconds that one grid point would have cost on its own."""

    seconds: dict[str, float] = field(default_factory=lambda: {"fit": 0.0, "score": 0.0})
    charged: set[Hashable] = field(default_factory=set)


class Fold:
    """Training rows with class codes, and unlabelled rows to score.

    For a dataset that is a kernel matrix, `train` and `test` hold kernel values against the
    training rows, and `diagonal` holds k(x, x) of the test rows.
    """

    def __init__(
        self,
        train: Matrix,
        codes: Rows,
        test: Matrix,
        grid: Sequence[Point],
        seed: int,
        diagonal: Matrix | None = None,
    ) -> None:
        self.codes, self.grid, self.seed = codes, grid, seed
        self.n_classes = int(codes.max()) + 1
        self.bill = Bill()
        self.root = self
        self._train, self._test, self._diagonal = train, test, diagonal
        self._rows: Rows | None = None
        self._probes: Rows | None = None
        self._memo: dict[Hashable, tuple[Hashable, Any, float]] = {}

    def part(self, rows: Rows, probes: Rows | None = None) -> "Fold":
        """A fold that trains on some training rows, and scores `probes` among them if given.

        It reads its distances from this fold's, and keeps this fold's kernel width.
        """
        codes = np.unique(self.codes[rows], return_inverse=True)[1]
        part = Fold(self._train, codes, self._test, self.grid, self.seed, self._diagonal)
        own = np.arange(len(self.codes)) if self._rows is None else self._rows
        part.root, part._rows = self.root, own[rows]
        part._probes = self._probes if probes is None else own[probes]
        return part

    def work(
        self, stage: str, compute: Callable[[], T], name: Hashable = None, version: Hashable = None
    ) -> T:
        """Run and bill `compute`. Calls must not nest.

        A named result is kept until its `version` changes, and billed in full to each grid point
        that uses it.
        """
        if name in self._memo and self._memo[name][0] == version:
            _, value, seconds = self._memo[name]
        else:
            self._memo.pop(name, None)
            start = perf_counter()
            value = compute()
            seconds = perf_counter() - start
            if name is not None:
                self._memo[name] = version, value, seconds
        bill, item = self.root.bill, (id(self), name, version)
        if name is None or item not in bill.charged:
            bill.charged.add(item)
            bill.seconds[stage] += seconds
        result: T = value
        return result

    def release(self) -> None:
        """Free the shared results now: folds refer to each other, so collection would be late."""
        self._memo.clear()

    @property
    def precomputed(self) -> bool:
        return self._diagonal is not None

    @property
    def validating(self) -> bool:
        """Whether the rows to score are held-out training rows."""
        return self._probes is not None

    @property
    def train(self) -> Matrix:
        return self._train if self._rows is None else self._train[self._rows]

    @property
    def test(self) -> Matrix:
        return self._test if self._probes is None else self._train[self._probes]

    def kernel(self, point: Point) -> Kernel | None:
        """The point's kernel, its width measured on all training rows; None if precomputed."""
        if self.precomputed:
            return None
        name, gamma = point.get("kernel", "rbf"), point.get("gamma")
        rows, family = self._train, KERNELS[name].family
        settings = {key: point[key] for key in ("degree", "coef0") if key in point}
        if gamma == "auto" or (gamma is None and not KERNELS[name].has_width):
            gamma = 1 / rows.shape[1]
        self.root.work("fit", lambda: Kernel(name, 1.0).check(rows), ("checked", name))
        if gamma is None:
            median = self.root.work(
                "fit", lambda: median_distance(family, rows), ("median", family)
            )
            gamma = 1 / (point["width"] * median)
        return Kernel(name, gamma, **settings)

    def train_pairwise(self, family: str) -> Matrix:
        whole = self._whole(family, test=False)
        return self.work("fit", lambda: self._cut(whole, self._rows))

    def test_pairwise(self, family: str) -> Matrix:
        whole = self._whole(family, test=not self.validating)
        return self.work("score", lambda: self._cut(whole, self._probes))

    def from_kernel(
        self,
        kernel: Kernel | None,
        fit: Callable[[Matrix], T],
        name: Hashable = None,
        version: Hashable = None,
    ) -> T:
        """Fit on a new training kernel matrix, which `fit` may overwrite."""
        whole = self._whole(_family(kernel), test=False)

        def compute() -> T:
            shared = self._cut(whole, self._rows)
            return fit(kernel.from_pairwise(shared) if kernel else shared.copy())

        return self.work("fit", compute, name, version)

    def against_kernel(
        self,
        kernel: Kernel | None,
        score: Callable[[Matrix], T],
        name: Hashable = None,
        version: Hashable = None,
    ) -> T:
        """Score from the test rows' kernel values, which `score` must leave as they are."""
        whole = self._whole(_family(kernel), test=not self.validating)

        def compute() -> T:
            shared = self._cut(whole, self._probes)
            if kernel is None:
                return score(shared)
            kernel.check(self.test)
            return score(kernel.from_pairwise(shared))

        return self.work("score", compute, name, version)

    def test_diagonal(self, kernel: Kernel | None) -> Matrix:
        if kernel is not None:
            return kernel.diagonal(self.test)
        assert self._diagonal is not None
        return self._diagonal if self._probes is None else self._train.diagonal()[self._probes]

    def _cut(self, whole: Matrix, rows: Rows | None) -> Matrix:
        """These rows, and this fold's columns, of a matrix against all training rows."""
        if self._rows is None:
            return whole
        return (whole if rows is None else whole[rows]).take(self._rows, axis=1)

    def _whole(self, family: str, test: bool) -> Matrix:
        rows = self._test if test else self._train
        if family == "precomputed":
            return rows

        def compute() -> Matrix:
            # The shared matrix, a kernel made from it, and a method's working copy.
            task = f"A grid on {len(self._train):,} training and {len(self._test):,} test rows"
            require_memory(3 * 8 * len(rows) * len(self._train), task, _ADVICE)
            if not self.precomputed:
                return pairwise(family, rows, self._train) if test else pairwise(family, rows)
            norms = self._train.diagonal()
            own = self._diagonal if test and self._diagonal is not None else norms
            return np.maximum(own[:, None] - 2 * rows + norms, 0)

        return self.root.work("score" if test else "fit", compute, (family, test))


def _family(kernel: Kernel | None) -> str:
    return KERNELS[kernel.name].family if kernel else "precomputed"


def by_class(fold: Fold, point: Point, novelty: Callable[[Fold, Point], Matrix]) -> Scored:
    """One model of all rows or, with `per_class`, one for each class and the smallest score."""
    if fold.n_classes == 1 or not point.get("per_class"):
        return Scored(novelty(fold, point))
    parts = fold.work(
        "fit",
        lambda: [fold.part(np.flatnonzero(fold.codes == code)) for code in range(fold.n_classes)],
        "classes",
    )
    scores = np.column_stack([novelty(part, point) for part in parts])
    return Scored(scores.min(axis=1), scores.argmin(axis=1))

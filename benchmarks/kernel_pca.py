"""Kernel PCA against PyOD's detector and scikit-learn's learned pre-images."""

from collections.abc import Iterator
from itertools import product
from time import perf_counter

import numpy as np
from pyod.models.kpca import KPCA
from sklearn import decomposition

from benchmarks.measure import Figure, mnist, race, ratio
from knfst import KernelPCA, KPCANovelty
from knfst.data.load import load_dataset
from knfst.experiments.digits import draw_images, usual_gamma, with_noise
from knfst.methods.core.training import Training
from knfst.methods.core.work import SharedWork
from knfst.methods.kernel_pca.novelty import fit
from knfst.methods.kernels.named import resolve_kernel
from knfst.methods.registry import COMPONENTS, WIDTHS


def kpca_grid() -> Iterator[Figure]:
    (X, _), (Z, _) = mnist(2000), mnist(1000, 60_000)
    gammas = [resolve_kernel(X, width=width).gamma for width in WIDTHS]
    grid = [{"gamma": g, "n_components": q} for g, q in product(gammas, COMPONENTS)]

    def ours() -> list[object]:
        training = Training(X, np.zeros(len(X), dtype=np.intp), work=SharedWork(grid))
        queries = training.queries(Z)
        return [fit(training, **point).score(queries) for point in grid]

    times = race(lambda: [KPCA(**p).fit(X).decision_function(Z) for p in grid], ours, rounds=1)
    yield ratio("PyOD's KPCA / ours, a 6 × 4 grid on 2,000 rows", *times, at_least=5)


def kpca_fit() -> Iterator[Figure]:
    (X, _), (Z, _) = mnist(4000), mnist(1000, 60_000)
    gamma, scores = resolve_kernel(X).gamma, {}
    times = race(
        lambda: scores.update(a=KPCA(n_components=100, gamma=gamma).fit(X).decision_function(Z)),
        lambda: scores.update(b=KPCANovelty(100, gamma=gamma).fit(X).novelty_score(Z)),
        rounds=3,
    )
    yield ratio("PyOD's KPCA / `KPCANovelty`, 4,000 rows, 100 components", *times, at_least=3)
    difference = np.abs(scores["a"] - scores["b"]).max() / scores["a"].max()
    yield Figure("Their scores: largest difference", difference, "share of the largest score")


def denoising() -> Iterator[Figure]:
    """Both get the same kernel and components. scikit-learn's ridge is chosen on validation."""
    rng = np.random.default_rng(0)
    train, validation, test = draw_images(load_dataset("usps"), 300, 50, rng)
    settings = {"n_components": 256, "kernel": "rbf", "gamma": usual_gamma(train)}

    def learned(alpha: float) -> decomposition.KernelPCA:
        model = decomposition.KernelPCA(**settings, alpha=alpha, fit_inverse_transform=True)
        return model.fit(train)

    def error(cleaned: np.ndarray, clean: np.ndarray) -> float:
        return float(((cleaned - clean) ** 2).sum(axis=1).mean())

    candidates = [learned(alpha) for alpha in (1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1)]
    noisy = zip(*(with_noise(rows, 0.5, 0.4, rng) for rows in (validation, test)), strict=True)
    for noise, (trial, rows) in zip(("Gaussian", "speckle"), noisy, strict=True):
        errors = [error(m.inverse_transform(m.transform(trial)), validation) for m in candidates]
        start, model = perf_counter(), learned(candidates[np.argmin(errors)].alpha)
        theirs = error(model.inverse_transform(model.transform(rows)), test)
        middle = perf_counter()
        ours = error(KernelPCA(256, gamma=usual_gamma(train)).fit(train).denoise(rows), test)
        what = f"USPS, {noise} noise: scikit-learn's `inverse_transform` / `denoise`"
        times = middle - start, perf_counter() - middle
        yield Figure(f"{what}, error", theirs / ours, f"{theirs:.1f} / {ours:.1f}")
        yield ratio(f"{what}, time with the fit", *times)

"""De-noising images with linear and kernel PCA of clean ones (Mika et al. 1999)."""

import numpy as np

from knfst.data.dataset import TEST, TRAIN, Dataset
from knfst.data.payloads import PixelRows
from knfst.errors import InputError
from knfst.files import Arrays
from knfst.methods.estimators.kpca import KernelPCA

SHOWN = 10


def digit_denoising(
    dataset: Dataset,
    *,
    seed: int,
    components: list[int],
    train_per_class: int,
    test_per_class: int,
    gaussian: float,
    speckle: float,
    gamma: float | None,
) -> Arrays:
    """`errors` is (Gaussian, speckle) × (linear, kernel) × components, on the test images.

    Each method's `chosen` count is the best on validation images, which neither train nor test.
    """
    if not isinstance(dataset.payload, PixelRows):
        raise InputError("its `dataset` must be one of grey images, such as digits, usps or mnist.")
    rng, counts = np.random.default_rng(seed), sorted(set(components))
    train, validation, test = draw_images(dataset, train_per_class, test_per_class, rng)
    models = [
        KernelPCA(counts[-1], kernel, gamma or usual_gamma(train), tol=1e-4).fit(train)
        for kernel in ("linear", "rbf")
    ]
    clean = np.vstack([validation, test])
    shown = len(validation) + np.arange(len(test))[::test_per_class][:SHOWN]
    errors, chosen = np.empty((2, 2, len(counts))), np.empty((2, 2), dtype=int)
    unconverged, examples = np.zeros((2, 2), dtype=int), []
    for noise, noisy in enumerate(with_noise(clean, gaussian, speckle, rng)):
        examples += [clean[shown], noisy[shown]]
        for side, model in enumerate(models):
            runs = [model.denoise(noisy, n_components=q, return_convergence=True) for q in counts]
            squared = np.array([((cleaned - clean) ** 2).sum(axis=1) for cleaned, _ in runs])
            best = chosen[noise, side] = squared[:, : len(validation)].mean(axis=1).argmin()
            errors[noise, side] = squared[:, len(validation) :].mean(axis=1)
            unconverged[noise, side] = (~runs[best][1].converged[len(validation) :]).sum()
            examples.append(runs[best][0][shown])
    return {
        "components": np.minimum(counts, [[model.n_components_] for model in models]),
        "errors": errors,
        "chosen": chosen,
        "unconverged": unconverged,
        "examples": np.reshape(examples, (2, 4, len(shown), *dataset.payload.shape)),
    }


def usual_gamma(train: np.ndarray) -> float:
    """One over the mean squared distance between images."""
    return float(1 / (2 * train.var(axis=0).sum()))


def with_noise(
    clean: np.ndarray, deviation: float, share: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The images with Gaussian noise, and with that share of their pixels set black or white."""
    is_hit = rng.random(clean.shape) < share
    speckled = np.where(is_hit, rng.choice([-1.0, 1.0], clean.shape), clean)
    return clean + rng.normal(scale=deviation, size=clean.shape), speckled


def draw_images(
    dataset: Dataset, n_train: int, n_test: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Training, validation and test images, by class, with the training pixels in [-1, 1]."""
    sides = []
    for label in np.unique(dataset.labels):
        own = (dataset.labels == label) & (dataset.copies == np.arange(len(dataset.labels)))
        rows = rng.permutation(np.flatnonzero(own))
        spare, test = rows[n_test:], rows[:n_test]
        if dataset.divisions is not None:
            spare, test = (rows[dataset.divisions[0, rows] == side] for side in (TRAIN, TEST))
        if len(spare) < n_train + n_test or len(test) < n_test:
            raise InputError(
                f"class {str(label)!r} lacks {n_train} images to train on and {n_test} each to "
                "validate and test. Lower `train_per_class` or `test_per_class`."
            )
        sides.append((spare[:n_train], spare[n_train : n_train + n_test], test[:n_test]))
    drawn = map(np.concatenate, zip(*sides, strict=True))
    images = [dataset.values[side].astype(float) for side in drawn]
    low, high = images[0].min(), images[0].max()
    return [2 * (side - low) / (high - low) - 1 for side in images]

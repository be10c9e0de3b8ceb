"""The toy experiment of Mika et al. (1999): how near de-noising comes to a cluster's centre."""

import numpy as np

from knfst.data.clusters import gaussian_clusters
from knfst.files import Arrays
from knfst.methods.estimators.kpca import KernelPCA

CLUSTERS, DIMENSIONS, TRAIN_ROWS, TEST_ROWS = 11, 10, 100, 33


def toy_denoising(
    dataset: None,
    *,
    seed: int,
    deviations: list[float],
    components: list[int],
    repeats: int,
    side: float,
) -> Arrays:
    """`errors` is repeats × deviations × components × (linear, kernel).

    The centres are uniform in a cube whose edges have the length `side`.
    """
    errors = np.empty((repeats, len(deviations), len(components), 2))
    unconverged = np.zeros(errors.shape[1:3], dtype=int)
    for repeat, row in np.ndindex(errors.shape[:2]):
        rng, deviation = np.random.default_rng([seed, repeat]), deviations[row]
        centres = rng.uniform(-side / 2, side / 2, (CLUSTERS, DIMENSIONS))
        train, _ = gaussian_clusters(centres, deviation, TRAIN_ROWS, seed=rng)
        test, own = gaussian_clusters(centres, deviation, TEST_ROWS, seed=rng)
        gamma = 1 / (2 * DIMENSIONS * deviation**2)
        for which, kernel in enumerate(("linear", "rbf")):
            model = KernelPCA(max(components), kernel, gamma, tol=1e-5).fit(train)
            for column, count in enumerate(components):
                cleaned, record = model.denoise(test, n_components=count, return_convergence=True)
                errors[repeat, row, column, which] = ((cleaned - centres[own]) ** 2).sum(1).mean()
                unconverged[row, column] += (~record.converged).sum()
    return {"errors": errors, "unconverged": unconverged}

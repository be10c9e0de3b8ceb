"""Manhattan distances of dense rows: SciPy's, until there is enough work for a compiled loop.

Both add the same terms in the same order, so no score depends on which of them ran.
"""

import numpy as np

# Loading the compiled loop takes about as long as SciPy takes for so many differences.
_WORTH_LOADING = 1e9
# With fewer rows, transposing the other side costs more than the loop saves.
_FEWEST_ROWS = 12
_differences = 0  # that this process has asked for


def fill_manhattan(X: np.ndarray, Z: np.ndarray, D: np.ndarray, first: int = 0) -> None:
    """Write the distances of X's rows to Z's into D's columns from `first` on. D is in C order."""
    global _differences
    _differences += X.size * len(Z)
    if _differences < _WORTH_LOADING or len(X) < _FEWEST_ROWS:
        from scipy.spatial.distance import cdist  # slow to import, seldom needed

        D[:, first : first + len(Z)] = cdist(X, Z, "cityblock")
    else:
        from knfst.methods.kernels.compiled import fill_cityblock

        fill_cityblock(X, Z, D, first)

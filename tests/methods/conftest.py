import numpy as np
import pytest
from sklearn.datasets import load_digits


@pytest.fixture(scope="session")
def digits():
    """Training rows and labels (40 each of 0 to 4), and test rows and labels of all digits."""
    X, y = load_digits(return_X_y=True)
    train = np.concatenate([np.flatnonzero(y == digit)[:40] for digit in range(5)])
    test = np.setdiff1d(np.arange(len(y)), train)[::4]
    return X[train], y[train], X[test], y[test]


@pytest.fixture(scope="session")
def close():
    """Assert agreement to a share of the largest expected value."""

    def check(actual, expected, share=1e-8):
        np.testing.assert_allclose(actual, expected, rtol=0, atol=share * np.abs(expected).max())

    return check


@pytest.fixture
def small_tiles(monkeypatch):
    """Take the paths for very large matrices with small ones."""
    monkeypatch.setattr("knfst.methods.linalg.blocks.SAFE_SIZE", 50)
    monkeypatch.setattr("knfst.methods.linalg.blocks.TILE", 32)

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knfst import KNFST, OneClassKNFST


@pytest.mark.filterwarnings("ignore:The threshold flags")  # a new class starts with few rows
@pytest.mark.parametrize("alpha", [0, 0.01])
def test_fifty_updates_with_new_classes_equal_one_fit(digits, close, alpha):
    X, y, Z, _ = digits
    y = np.array(["four", "3", "two", "1", "a longer zero"])[y]
    model = KNFST(alpha=alpha).fit(X[:50], y[:50].astype("U4"))
    gamma = model.gamma_
    for start in range(50, 200, 3):
        model.partial_fit(X[start : start + 3], list(y[start : start + 3]))
    whole = KNFST(gamma=gamma, alpha=alpha).fit(X, y)
    assert model.gamma_ == gamma and list(model.classes_) == list(whole.classes_)
    close(model.transform(Z), whole.transform(Z))
    close(model.threshold_, whole.threshold_)


@given(st.lists(st.lists(st.integers(0, 199), min_size=1, max_size=30), min_size=1, max_size=4))
def test_any_updates_with_repeated_rows_equal_one_fit(digits, close, batches):
    X, y, Z, _ = digits
    first = list(range(0, 200, 9))
    for make in (KNFST, OneClassKNFST, lambda **kw: OneClassKNFST("mirror", **kw)):
        model = make(gamma=0.001, alpha=0.01).partial_fit(X[first], y[first])
        for rows in batches:
            model.partial_fit(X[rows], y[rows])
        rows = [*first, *(row for batch in batches for row in batch)]
        whole = make(gamma=0.001, alpha=0.01).fit(X[rows], y[rows])
        close(model.novelty_score(Z), whole.novelty_score(Z))
        close(model.threshold_, whole.threshold_)


def test_updates_work_in_tiles(digits, close, small_tiles):
    X, y, Z, _ = digits
    model = KNFST(gamma=0.001).fit(X[::2], y[::2]).partial_fit(X[1::2], y[1::2])
    close(model.novelty_score(Z), KNFST(gamma=0.001).fit(X, y).novelty_score(Z))


def test_a_pickle_holds_no_square_matrix_and_can_be_updated(close):
    X, y = np.random.default_rng(0).normal(size=(620, 12)), np.arange(620) % 2
    model = KNFST().fit(X[:600], y[:600]).partial_fit(X[600:610], y[600:610])
    assert len(pickle.dumps(model)) < 600**2 / 2
    revived = pickle.loads(pickle.dumps(model)).partial_fit(X[610:], y[610:])
    close(revived.novelty_score(X + 1), KNFST(gamma=model.gamma_).fit(X, y).novelty_score(X + 1))


def test_a_row_under_a_second_label_raises_alpha_as_a_refit_does(digits):
    X, y, Z, _ = digits
    model = KNFST().fit(X, y)
    with pytest.warns(UserWarning, match="different labels"):
        model.partial_fit(X[:1], [4])
    with pytest.warns(UserWarning, match="different labels"):
        whole = KNFST().fit(np.r_[X, X[:1]], [*y, 4])
    assert model.alpha_ == whole.alpha_ > 0
    np.testing.assert_allclose(model.novelty_score(Z), whole.novelty_score(Z), atol=1e-5)


def test_a_refused_update_leaves_the_model_as_it_was(digits):
    X, y, Z, _ = digits
    model = KNFST("hik", alpha=0.01).fit(X, y)
    before = model.novelty_score(Z)
    for rows, labels in ((-Z[:2], [7, 7]), (Z[:2], ["a", "b"]), (Z[:2, :5], [0, 0]), (Z[:2], [0])):
        with pytest.raises(ValueError):
            model.partial_fit(rows, labels)
    assert (model.novelty_score(Z) == before).all() and len(model.classes_) == 5


def test_landmarks_and_kernel_matrices_have_no_updates():
    assert not hasattr(KNFST(n_landmarks=5), "partial_fit")
    assert not hasattr(OneClassKNFST(kernel="precomputed"), "partial_fit")

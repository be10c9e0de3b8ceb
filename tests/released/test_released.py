"""What a release wrote still opens, loads and reruns. See README.md in this folder."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from knfst import Results
from knfst.report.figures import write_figures
from knfst.report.tables import write_tables

RELEASE = Path(__file__).parent / "ad12c8d"
STORED = dict(np.load(RELEASE / "outputs.npz"))
PICKLES = sorted(file.stem for file in RELEASE.glob("pickles/*.pickle"))


def unpickled(name):
    return pickle.loads((RELEASE / "pickles" / f"{name}.pickle").read_bytes())


def is_far():
    """Test rows with no training row as near as any training row has its nearest neighbour."""
    widest_gap = np.sort(cdist(STORED["train"], STORED["train"]))[:, 1].max()
    return cdist(STORED["test"], STORED["train"]).min(axis=1) > widest_gap


def test_no_pickle_is_missing():
    assert len(PICKLES) == 17


@pytest.mark.parametrize("name", PICKLES)
def test_a_pickled_estimator_gives_its_old_outputs(name):
    model = pickle.loads(pickle.dumps(unpickled(name)))
    rows = STORED["test_kernel" if model.kernel == "precomputed" else "test"]
    options = {"diagonal": np.ones(len(rows))} if name == "kpca_novelty_precomputed" else {}
    outputs = [key.partition(".")[2] for key in STORED if key.startswith(f"{name}.")]
    outputs = [output for output in outputs if "partial_fit" not in output]
    assert outputs
    for output in outputs:
        ours, theirs = getattr(model, output)(rows, **options), STORED[f"{name}.{output}"]
        if theirs.dtype.kind == "f":
            np.testing.assert_allclose(ours, theirs, rtol=1e-7, atol=1e-9)
        elif output == "predict":
            # That release called some rows known that lie far from all training rows.
            corrected = (ours == -1) & (theirs == 1) & is_far()
            np.testing.assert_array_equal(ours[~corrected], theirs[~corrected])
        else:
            np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("name", [n for n in PICKLES if f"{n}.after_partial_fit" in STORED])
def test_a_pickled_estimator_still_takes_more_rows(name):
    model = unpickled(name).partial_fit(STORED["added"], STORED["added_labels"])
    expected = STORED[f"{name}.after_partial_fit"]
    np.testing.assert_allclose(model.novelty_score(STORED["test"]), expected, rtol=1e-7)
    threshold = STORED[f"{name}.threshold_after_partial_fit"]
    np.testing.assert_allclose(model.threshold_ or np.nan, threshold, rtol=1e-7)


def test_a_results_folder_gives_its_old_tables_and_redraws(tmp_path):
    folder = shutil.copytree(RELEASE / "study", tmp_path / "study")
    run = Results(folder)
    write_tables(run)
    for name, columns in [
        ("metrics", ["params", "is_selected", "auc", "aupr", "fpr95", "accuracy", "fit_seconds"]),
        ("summary", ["method", "tuning", "auc_mean", "auc_median", "is_headline"]),
    ]:
        ours, theirs = (
            pd.read_csv(each / "tables" / f"{name}.csv") for each in (folder, RELEASE / "study")
        )
        pd.testing.assert_frame_equal(ours[columns], theirs[columns])
    assert len(run.scores("parts", "standard", "multi_class", "knfst")) > 100
    write_figures(run, {"formats": ["png"], "dpi": 50, "max_detailed": 0})
    assert "knfst_mirror" in (folder / "report.html").read_text()

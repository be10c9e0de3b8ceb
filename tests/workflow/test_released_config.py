import shutil
from pathlib import Path

import pandas as pd
import pytest

RELEASE = Path(__file__).parents[1] / "released" / "ad12c8d"


@pytest.mark.slow
def test_a_released_config_gives_its_old_aucs(new_project):
    project = new_project()
    for name in ("study.yaml", "parts.csv"):
        shutil.copy(RELEASE / name, project.folder)
    # The released folder has no record of what it was made from, so none of it may be trusted.
    shutil.copytree(RELEASE / "study", project.results)
    before = project.fitted()
    project.tabulate()
    assert before and all(project.fitted()[file] > time for file, time in before.items())
    theirs = pd.read_csv(RELEASE / "study" / "tables" / "metrics.csv")
    columns = ["dataset", "features", "protocol", "split", "method", "params", "status"]
    columns += ["is_default", "is_selected", "auc", "validation_auc", "accuracy"]
    ours = project.table("metrics")[columns]
    pd.testing.assert_frame_equal(ours, theirs[columns], rtol=0, atol=1e-9)

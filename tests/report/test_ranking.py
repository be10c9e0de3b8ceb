import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pytest

from knfst.results.reading import Results
from tests.report.runs import FINDINGS, TITLES, full_run

RELEASED = Path(__file__).parents[1] / "released"


@pytest.mark.parametrize("release", ["ad12c8d", "8b5b3c0"])
def test_the_ranking_has_the_numbers_that_a_release_wrote(release):
    folder, keys = RELEASED / release / "study", ["protocol", "method", "features"]
    ranking = Results(folder).ranking().query("n_datasets == 1").set_index(keys)
    summary = pd.read_csv(folder / "tables/summary.csv").query("is_headline").set_index(keys)
    assert len(ranking) > 10
    assert list(ranking["auc"]) == pytest.approx(
        [summary["auc_mean"].to_dict()[x] for x in ranking.index]
    )
    assert ranking.eval("auc_low <= auc <= auc_high").all()
    for _, own in ranking.groupby("protocol"):
        assert own["auc"].round(10).is_monotonic_decreasing


def test_failed_and_unranked_methods_come_last_and_text_stays_text(make_results):
    results = full_run(make_results, n_datasets=2)
    own = results.ranking().query("protocol == 'multi_class'").set_index("method")
    assert own.index[0] == "kpca" and list(own.index[-2:]) == ["knn", "lof"]
    assert own["n_failed"]["knn"] == 3 and "unreliable" in own["unranked"]["lof"]
    assert own["auc"][-2:].isna().all() and own["auc_low"].isna().all()
    text, html = " ".join(repr(results).split()), results._repr_html_()
    assert f"{TITLES['kpca']} ranks first" in text and "no evidence of a winner" in text
    assert FINDINGS[1]["message"] in text and "tables/" not in text + html
    assert "&lt;b&gt;ν" in html and "&lt;i&gt;serial" in html and "<b>" not in html


def test_a_temporary_folder_is_not_shown(make_results):
    results = make_results()
    assert str(results.folder) in repr(results)
    with TemporaryDirectory() as results.temporary:
        assert results.folder.name not in repr(results) + results._repr_html_()


def test_degenerate_runs_have_a_ranking(degenerate):
    assert set(degenerate.ranking()["method"]) == set(degenerate.index["methods"])
    assert "nan" not in repr(degenerate).split() and ">nan<" not in degenerate._repr_html_()


def test_no_view_loads_matplotlib(make_results):
    code = (
        "import sys, knfst; run = knfst.Results(sys.argv[1]); "
        "run.ranking(), repr(run), run._repr_html_(); assert 'matplotlib' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, make_results().folder], check=True)

import re

import pytest

from knfst.errors import InputError
from knfst.report.tables.write import write_tables
from knfst.results.reading import Results


@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.99])
@pytest.mark.parametrize("kind", ["index", "metrics", "scores"])
def test_a_file_cut_short_is_named(make_results, kind, kept):
    results = make_results(methods=["knfst"], n_splits=1, auc=lambda *_: 0.9)
    path = results.folder / ("index.json" if kind == "index" else results.index["fits"][0][kind][0])
    content = path.read_bytes()
    path.write_bytes(content[: int(kept * len(content))])
    with pytest.raises(InputError, match=f"{re.escape(str(path))} is cut short.*Copy it again"):
        write_tables(Results(results.folder))


def test_what_format_1_did_not_store_is_absent(make_results):
    results = make_results(methods=["knfst"])
    index = results.index
    assert (index["format_version"], index["titles"]) == (1, {"knfst": "knfst"})
    assert (index["findings"], index["false_alarm_rate"]) == ([], None)
    assert index["splits"][0]["contaminated"] is None
    assert (
        results.metrics()[["tpr_at_1", "tpr_at_5", "oscr", "false_alarms", "detected"]]
        .isna()
        .all(axis=None)
    )


def test_scores_of_a_fit_that_did_not_run_are_refused_by_name(make_results):
    with pytest.raises(InputError, match="no fit of digits, raw, multi_class, lof"):
        make_results(methods=["knfst"]).scores("digits", "raw", "multi_class", "lof")


def test_a_figure_is_redrawn_at_its_own_size(make_results):
    results = make_results(auc=lambda *_: 0.9)
    figure = results.figure("roc-digits+raw+multi_class", methods=["knn"], width=3, height=2)
    assert tuple(figure.get_size_inches()) == (3, 2)
    with pytest.raises(InputError, match="ranks-multi_class"):  # one dataset allows no test
        results.figure("ranks-multi_class")

"""Scores that were computed elsewhere."""

import csv
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knfst.cli import main
from knfst.data.dataset import Dataset
from knfst.data.payloads import Table
from knfst.errors import InputError
from knfst.evaluation.imported import read_scores
from knfst.planning.config import read_config
from knfst.planning.plan import Plan
from knfst.protocols.export import COLUMNS, split_lines
from knfst.protocols.splits import Split

IDS = ["t1", "t2", "007", "7", "NA", "1e3"]
DATASET = Dataset(Table(np.eye(6)), np.array(list("aaaabb")), ids=np.array(IDS))
SPLIT = Split(
    np.arange(2), np.zeros(2, int), np.array(["a"]), np.arange(2, 6), np.arange(4) >= 2, 0.5
)
TABLE = """dataset,protocol,split,id,score
d,p,0,1e3,4.5
d,p,0,007,0.25
d,p,0,NA,3e-1
d,p,0,7,-2
"""
SCORES = [0.25, -2, 0.3, 4.5]


@pytest.fixture
def read(tmp_path):
    def scores(table, higher_is="novel", dataset=DATASET, splits=(SPLIT,)):
        path = tmp_path / "scores.csv"
        path.write_bytes(table if isinstance(table, bytes) else table.encode())
        spec = {"path": str(path), "fingerprint": None, "higher_is": higher_is}
        return [list(each) for each in read_scores(spec, dataset, "d", "p", splits)]

    return scores


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace(",", ";").replace(".", ","),
        TABLE.replace(",", " , ").replace("score", "Score"),
        TABLE.replace(",0,", ",0.0,").replace(",7,", ",7.0,"),
        TABLE + "d,p,0,t1,\nd,other,0,x,1\nother,p,3,x,oops\n",
    ],
    ids=["plain", "windows", "semicolons", "blanks", "floats", "other lines"],
)
def test_scores_are_matched_by_their_ids_as_typed(table, read):
    assert read(table) == [SCORES]


def test_higher_is_known_turns_the_scores_round(read):
    assert read(TABLE, "known") == [[-score for score in SCORES]]


@pytest.mark.parametrize(
    ("table", "said"),
    [
        (TABLE.replace("d,p,0,007,0.25\n", ""), r"without a score \(1\): '007'\. Give"),
        (TABLE.replace("0.25", "nan"), r"without a score \(1\): '007'\. Give"),
        (TABLE + "d,p,0,x9,1\n", r"'p'\. Ids that are not in this split \(1\): 'x9'"),
        (TABLE + "d,p,0,t2,1\n", r"'p'\. Training rows with a score \(1\): 't2'"),
        (TABLE + "d,p,0,NA,3e-1\n", r"'p'\. Ids with several scores \(1\): 'NA'"),
        (TABLE.replace("007", "7"), r"score \(1\): '007'\. Ids with several scores \(1\): '7'"),
        (TABLE.replace(",0,", ",1,"), "numbered 0 to 0, and it has scores for '1'"),
        (TABLE.replace("d,p", "d,q"), "under the protocol 'p', only for 'd/q'"),
        (TABLE.replace("score", "value"), "no column 'score', only .*'value'"),
        (TABLE.replace("\n", ",1\n").replace("score,1", "score,score"), "two columns 'score'"),
        (TABLE.replace("0.25", "high"), r"'high' \(column 'score', line 3\) is not a number"),
        (TABLE.replace("0.25", "inf"), "infinite in line 3"),
        (TABLE.replace("NA", "é").encode("cp1252"), "UTF-8"),
        (TABLE.partition("\n")[0], "no line for the dataset 'd'"),
        ("", "empty"),
        (
            "dataset,protocol,split,id,score\n" + "".join(f"d,p,0,{id},1\n" for id in IDS[2:]),
            "hard labels",
        ),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_faulty_table_is_refused_with_its_name_and_the_cause(table, said, read):
    with pytest.raises(InputError, match=rf"scores\.csv: .*{said}"):
        read(table)


def test_a_split_without_any_line_is_named(read):
    with pytest.raises(InputError, match=r"split 1 of 'd'.*without a score \(4\)"):
        read(TABLE, splits=[SPLIT, SPLIT])


def test_any_exported_ids_come_back_in_any_order(read, tmp_path):
    @given(st.lists(st.text('0.1e=é ,"#', min_size=1).filter(str.strip), min_size=6, max_size=6))
    def check(ids):
        dataset = replace(DATASET, ids=np.array([each.lstrip() for each in ids]))
        lines = pd.DataFrame(split_lines(dataset, "d", "p", [SPLIT]), columns=COLUMNS)
        lines["score"] = [None, None, *SCORES]
        table = lines[::-1].to_csv(index=False, quoting=csv.QUOTE_MINIMAL)
        assert read(table, dataset=dataset) == [SCORES]

    check()


def planned(folder, **keys):
    methods = ["knn", {"name": "mine", "scores": "scores.csv"} | keys]
    datasets = [{"name": "wine", "features": ["standard", "raw"]}]
    return Plan(read_config({"datasets": datasets, "methods": methods}, [folder / "c.yaml"]))


def tasks(plan):
    return {job["method"]: plan.fitting(job) for job in plan.fits}


def test_a_changed_file_changes_only_its_own_fits_and_a_title_none(tmp_path):
    (tmp_path / "scores.csv").write_text(TABLE)
    before = tasks(planned(tmp_path))
    assert tasks(planned(tmp_path, title="Ours, $x$ & <b>")) == before
    (tmp_path / "scores.csv").write_text(TABLE.replace("4.5", "4.6"))
    after = tasks(planned(tmp_path))
    assert [name for name in before if before[name] != after[name]] == ["mine"]


def test_imported_scores_count_once_however_many_features_there_are(tmp_path):
    assert {cell["features"] for cell in planned(tmp_path).imports} == {"standard"}


def test_the_file_is_needed_for_a_run_and_not_before(tmp_path):
    config = planned(tmp_path).config
    with pytest.raises(InputError, match=r"mine: scores: 'scores\.csv' is neither"):
        config.require_resources()


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"scores": "s.csv", "class": "a.B"}, "`class` or `scores`, not both"),
        ({"scores": "s.csv", "grid": {"k": [1, 2]}}, "takes no `grid`"),
        ({"method": "knn", "higher_is": "known"}, "goes with `class` or `scores`"),
        ({"class": "a.B", "higher_is": "better"}, "'novel', 'known'"),
    ],
)
def test_keys_that_do_not_go_together_are_refused(entry, said):
    with pytest.raises(InputError, match=said):
        read_config({"methods": [{"name": "m"} | entry]})


def test_check_names_a_missing_id(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "study.yaml").write_text(
        "datasets: [wine]\nprotocols: [{name: multi_class, repeats: 1}]\n"
        "methods: [{name: mine, scores: scores.csv}]\n"
    )
    main(["splits", "study.yaml", "-o", "splits.csv"])
    tested = pd.read_csv("splits.csv").query("side == 'test'")
    tested.assign(score=tested["row"] / 7)[:-1].to_csv("scores.csv", index=False)
    with pytest.raises(SystemExit, match=str(tested["id"].iloc[-1])):
        main(["check", "study.yaml"])

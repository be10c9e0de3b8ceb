import pytest

from knfst.errors import InputError
from knfst.files import read_json, write_json
from knfst.jobs.collect import collect
from knfst.planning.config import read_config
from knfst.planning.plan import Plan
from knfst.results import layout

ID_COLUMN = {"id": "wine/id_column/serial", "dataset": "wine", "message": "An id."}
OF_A_FIT = [{"id": "scored_singly"}, {"id": "batch", "cause": "fails", "unranked": True}]


@pytest.fixture
def index_of(tmp_path, monkeypatch):
    """Collects a run of wine, whose jobs have each found the same things."""
    monkeypatch.chdir(tmp_path)

    def create(**config):
        plan = Plan(read_config({"datasets": ["wine"], "protocols": ["one_class"]} | config))
        folder, task = tmp_path / plan.folder, plan.collecting()
        card = {"features": 13, "pictured": False, "checksums": {}}
        write_json(folder / layout.CARD.format(dataset="wine"), card)
        sizes = {"dataset": "wine", "n_splits": 9, "n_train": 30, "n_test": 99, "n_known": 1}
        for job in plan.splittings:
            write_json(folder / layout.SPLIT_FACTS.format_map(job), sizes | {"notices": []})
            write_json(folder / layout.FINDINGS.format_map(job), sizes | {"findings": [ID_COLUMN]})
        for job in (fits := plan.all_fits()):
            record = {"rows": [{}], "skipped": [], "machine": {}, "findings": OF_A_FIT}
            write_json(folder / layout.METRICS.format_map(job), record)
        collect(folder / "index.json", task, fits)
        return read_json(folder / "index.json"), read_json(folder / "provenance.json")

    return create


@pytest.mark.parametrize(
    ("config", "reference"),
    [
        ({"methods": ["knn", {"name": "ours", "method": "knfst"}, "knfst"]}, "ours"),
        ({"methods": ["knn", "knfst"], "reference": "knn"}, "knn"),
        ({"methods": ["knn", {"name": "knfst", "method": "lof"}]}, None),
    ],
)
def test_the_reference_is_the_configs_or_else_the_papers_method(index_of, config, reference):
    assert index_of(**config)[0]["reference"] == reference


def test_an_unknown_reference_is_refused():
    with pytest.raises(InputError, match="reference: the method 'knm' is unknown"):
        read_config({"methods": ["knn"], "reference": "knm"})


def test_a_title_reaches_the_index_and_no_fit(index_of):
    titled = {"methods": [{"name": "knn", "title": "k-NN & $k$"}, "lof"]}
    assert index_of(**titled)[0]["titles"] == {"knn": "k-NN & $k$", "lof": "lof"}
    plans = [Plan(read_config(config)) for config in (titled, {"methods": ["knn"]})]
    assert plans[0].fitting(plans[0].fits[0]) == plans[1].fitting(plans[1].fits[0])


def test_findings_are_listed_once_and_can_be_silenced_unless_they_unrank(index_of):
    def ids(**config):
        index, _ = index_of(methods=["knn"], splits_per_job=3, **config)
        return [finding["id"] for finding in index["findings"]]

    found = ["wine/id_column/serial", "wine/scored_singly/knn", "wine/batch/knn"]
    assert ids() == found
    assert ids(silence=found) == ["wine/batch/knn"]


def test_the_recorded_config_is_a_config_without_the_mirrors_password(index_of):
    protocols = [{"name": "one_class", "train_per_class": [5, "1e1"]}]
    _, provenance = index_of(methods=["knn"], protocols=protocols, mirror="https://me:secret@host")
    assert list(read_config(provenance["given_config"]).protocols) == [
        "one_class-5",
        "one_class-10",
    ]
    assert "secret" not in str(provenance)

"""A made-up run with all that a report can show."""

from knfst.files import read_json, write_json
from knfst.results.reading import Results

TITLES = {"kpca": "<b>ν</b> & $x^$ 50%", "knn": "_k-NN", "knfst": "KNFST"}
FINDINGS = [
    {"id": "d0/id_column/serial", "dataset": "d0", "message": "<i>serial</i> looks like an id."},
    {"id": "d0/batch/lof", "dataset": "d0", "message": "lof depends on its batch."}
    | {"protocol": "multi_class", "method": "lof", "unranked": True},
]
SIZES = {"curve-5": 5, "curve-20": 20, "curve-all": None}


def auc_of(dataset, method, split, point):
    """kpca leads. knfst and pca take turns behind it, and knn fails on d1."""
    if method == "knn" and (point == 3 or dataset == "d1"):
        return None
    turn = 0.01 * (-1) ** int(dataset[1:])
    level = {"kpca": 0.9, "knfst": 0.8, "pca": 0.8 + turn, "knn": 0.7, "lof": 0.95}[method]
    return level + (split + point) / 200


def full_run(make_results, n_datasets=8):
    """Eight datasets are enough for three methods to differ significantly."""
    results = make_results(
        datasets=[f"d{number}" for number in range(n_datasets)],
        methods=["knfst", "kpca", "knn", "pca", "lof"],
        protocols=[("multi_class", 3), *((name, 3) for name in SIZES)],
        auc=auc_of,
        titles=TITLES,
        findings=FINDINGS,
        false_alarm_rate=0.05,
    )
    index = read_json(results.folder / "index.json")
    for key in ("fits", "splits"):
        index[key] = [x for x in index[key] if x["protocol"] not in SIZES or x["dataset"] == "d1"]
    for facts in index["splits"]:
        facts["kind"] = "multi_class"
        if facts["protocol"] in SIZES:
            value = SIZES[facts["protocol"]]
            facts["sweep"] = {"name": "curve", "key": "max_train", "value": value}
    write_json(results.folder / "index.json", index)
    for file in (results.folder / fit["metrics"][0] for fit in index["fits"]):
        record = read_json(file)
        for row in (row for row in record["rows"] if row["auc"]):
            row |= {"tpr_at_1": row["auc"] / 3, "tpr_at_5": row["auc"] / 2}
            row |= {"false_alarms": 0.07, "detected": row["auc"] - 0.2}
        write_json(file, record)
    provenance = read_json(results.folder / "provenance.json")
    given = {"name": "test", "datasets": ["wine"], "methods": [{"name": "knn", "title": "a: <b>"}]}
    provenance |= {"given_config": given, "config_files": ["my configs/test.yaml"]}
    write_json(results.folder / "provenance.json", provenance)
    return Results(results.folder)

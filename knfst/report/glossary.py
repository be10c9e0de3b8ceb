"""A line on each metric, tuning, protocol and method of a run."""

from dataclasses import dataclass
from typing import Any

from knfst.analysis.run import Analysis
from knfst.planning.methods import METHODS


@dataclass(frozen=True)
class Metric:
    """`sign` is 1 where higher is better, -1 where lower is, and 0 where neither is."""

    title: str
    meaning: str
    sign: int = 1


METRICS = {
    "auc": Metric("AUC", "The chance that a novel row scores higher than a known one."),
    "aupr": Metric("Average precision", "The area under precision against recall of novel rows."),
    "fpr95": Metric(
        "False alarms at 95% detection",
        "The share of known rows flagged when 95% of the novel ones are. Lower is better.",
        -1,
    ),
    "tpr_at_1": Metric(
        "Detection at 1% false alarms",
        "The share of novel rows caught when 1% of the known test rows are flagged.",
    ),
    "tpr_at_5": Metric(
        "Detection at 5% false alarms",
        "The share of novel rows caught when 5% of the known test rows are flagged.",
    ),
    "accuracy": Metric("Accuracy", "The share of known test rows that are given the right class."),
    "oscr": Metric(
        "OSCR",
        "The area under the share of known rows both accepted and rightly classified, against "
        "the share of novel rows accepted.",
    ),
    # Either can be made to look good at the other's cost, so neither has a best.
    "false_alarms": Metric(
        "False alarms at own threshold",
        "The share of known test rows flagged by the threshold that training rows gave.",
        0,
    ),
    "detected": Metric(
        "Detection at own threshold",
        "The share of novel test rows flagged by the threshold that training rows gave.",
        0,
    ),
}
TUNINGS = {
    "default": "Untuned: the grid point that was fixed beforehand.",
    "selected": "The grid point chosen from training rows alone, by leaving out known classes.",
    "oracle": "Each split's best grid point on its test rows: an upper bound, and not a result.",
}
PROTOCOLS = {
    "one_class": "Each class in turn is the only known one, and all others are novel.",
    "multi_class": "Several classes are known, and all others are novel.",
    "anomaly": "Part of the normal rows trains, and the rows labelled anomalous are novel.",
    "predefined": "The dataset's own division into training and test rows.",
}
SWEPT = {
    "train_per_class": "Training rows per class",
    "max_train": "Cap on training rows",
    "known_classes": "Known classes",
    "contamination": "Contamination",
}


def glossary(analysis: Analysis, config: dict[str, Any]) -> dict[str, list[tuple[str, str]]]:
    """By heading, each term and its line. `config` is the one that provenance records."""
    specs = {method["name"]: method for method in config.get("methods", [])}
    measured = [name for name in METRICS if analysis.metrics[name].notna().any()]
    return {
        "Methods": [
            (analysis.title(name), _method(name, specs.get(name, {}), analysis.title(name)))
            for name in analysis.methods
        ],
        "Protocols": list(dict(map(_protocol, analysis.results.index["splits"])).items()),
        "Metrics": [(name, f"{METRICS[name].title}. {METRICS[name].meaning}") for name in measured],
        "Tunings": list(TUNINGS.items()) if measured else [],
    }


def _protocol(facts: dict[str, Any]) -> tuple[str, str]:
    line = PROTOCOLS.get(facts["kind"], "")
    if sweep := facts["sweep"]:
        return sweep["name"], f"{line} It is repeated for several values of {sweep['key']}."
    return facts["protocol"], line


def _method(name: str, spec: dict[str, Any], title: str) -> str:
    built_in = METHODS.get(spec.get("method") or name)
    if plugin := spec.get("plugin"):
        sentences = [f"The class {plugin['path']}."]
    elif scores := spec.get("scores"):
        sentences = [f"Scores that were computed elsewhere, from {scores['path']}."]
    else:
        sentences = [f"{built_in.summary}." if built_in else "No description is stored."]
    if title != name:
        sentences.append(f"Its name in files is {name}.")
    if grid := spec.get("grid"):
        axes = [f"{key} {', '.join(map(str, values))}" for key, values in grid.items()]
        sentences.append(f"Grid: {'; '.join(axes)}.")
    return " ".join(sentences)

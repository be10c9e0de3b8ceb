"""What the page's filters offer, and which of their values each row, column and figure is about."""

from collections.abc import Iterable
from dataclasses import dataclass

from knfst.analysis.run import Analysis
from knfst.report.glossary import TUNINGS
from knfst.report.plots.plot import Subject
from knfst.report.tables.formats import Table

# By filter, the values of which one must be ticked for an element to show. Names hold no spaces.
About = dict[str, str]
_FILTER_OF_COLUMN = {
    **{name: name for name in ("dataset", "protocol", "method", "tuning")},
    **{"sweep": "protocol", "other": "method"},
}


@dataclass(frozen=True)
class Cell:
    text: str
    style: str
    about: About


@dataclass(frozen=True)
class Row:
    cells: list[Cell]
    about: About


class Filters:
    def __init__(self, analysis: Analysis) -> None:
        fits, points = analysis.results.index["fits"], analysis.sweep_points
        # A sweep is one choice, however many protocols it became.
        protocols = {fit["protocol"]: fit["protocol"] for fit in fits}
        protocols |= {name: sweep["name"] for name, sweep in points.items()}
        datasets = {fit["dataset"]: fit["dataset"] for fit in fits}
        self.choices = {
            "dataset": datasets,
            "protocol": {name: name for name in protocols.values()},
            "method": {name: analysis.title(name) for name in analysis.methods},
            "tuning": {name: name for name in TUNINGS if fits},
        }
        self._values = {
            "dataset": {"{dataset} ({features})".format(**fit): fit["dataset"] for fit in fits}
            | datasets,
            "protocol": self.choices["protocol"] | protocols,
            "method": {name: name for name in analysis.methods},
            "tuning": self.choices["tuning"] | {"untuned": "default"},
        }

    def about(self, **texts: Iterable[str]) -> About:
        """Texts that are no value of their filter, such as a column of means, always show."""
        found = {
            key: [self._values[key][text] for text in own if text in self._values[key]]
            for key, own in texts.items()
        }
        return {key: " ".join(dict.fromkeys(values)) for key, values in found.items() if values}

    def of_figure(self, subject: Subject) -> About:
        return self.about(
            dataset=subject.datasets,
            protocol=subject.protocols,
            method=subject.methods,
            tuning=subject.tunings,
        )

    def rows(self, table: Table, methods: Iterable[str] | None = None) -> list[Row]:
        """The header and then the rows. `methods` names those of a table that holds titles."""
        across = "dataset" if "method" in table.columns else "method"
        labels = range(table.n_labels)
        columns = [
            {} if at in labels else self.about(**{across: [name]})
            for at, name in enumerate(table.columns)
        ]
        styles = [
            "label" if at in labels else "number" if numeric else ""
            for at, numeric in enumerate(table.is_numeric)
        ]
        keys = [(at, _FILTER_OF_COLUMN.get(name)) for at, name in enumerate(table.columns)]
        rows = [Row(list(map(Cell, table.header, styles, columns)), {})]
        names = iter(methods) if methods is not None else None
        for values, texts, best in zip(table.values, table.rows(), table.is_best, strict=True):
            found: dict[str, list[str]] = {}
            for at, key in keys:
                if key:
                    found.setdefault(key, []).append(values[at])
            if names:
                found["method"] = [next(names)]
            own = list(map(_style, styles, texts, best))
            rows.append(Row(list(map(Cell, texts, own, columns)), self.about(**found)))
        return rows


def _style(column: str, text: str, is_best: bool) -> str:
    extra = (
        "best" if is_best else "failed" if text == "failed" else "long" if len(text) > 60 else ""
    )
    return f"{column} {extra}".strip()

"""What the page's filters offer, and which of their values each row, column and figure is about."""

from collections.abc import Iterable

from knfst.analysis.run import Analysis
from knfst.report.tables.formats import Table

# By filter, the values of which one must be ticked for an element to show. Names hold no spaces.
About = dict[str, str]
_COLUMNS = {name: [name] for name in ("dataset", "protocol", "method", "reference")}
_COLUMNS["method"].append("other")


class Filters:
    def __init__(self, analysis: Analysis) -> None:
        fits = analysis.results.index["fits"]
        datasets = {fit["dataset"]: fit["dataset"] for fit in fits}
        # A sweep is one choice, however many protocols it became.
        protocols = {fit["protocol"]: fit["protocol"] for fit in fits}
        protocols |= {name: sweep["name"] for name, sweep in analysis.sweep_points.items()}
        chosen = {name: name for name in protocols.values()}
        self.choices = {"dataset": datasets, "protocol": chosen, "method": analysis.titles}
        labelled = {"{dataset} ({features})".format(**fit): fit["dataset"] for fit in fits}
        methods = {name: name for name in analysis.methods}
        self._values = {"dataset": labelled | datasets, "protocol": chosen | protocols}
        self._values |= {"method": methods, "reference": methods}

    def about(self, **texts: Iterable[str]) -> About:
        """Texts that are no value of their filter, such as a column of means, always show."""
        found = {key: filter(None, map(self._values[key].get, own)) for key, own in texts.items()}
        return {key: text for key, values in found.items() if (text := " ".join(values))}

    def of_table(self, table: Table) -> tuple[list[About], list[About]]:
        """For each column and each row. An index of methods stands for a column of their titles."""
        across = "dataset" if "method" in table.columns else "method"
        columns = [self.about(**{across: [name]}) for name in table.columns[table.n_labels :]]
        frame = table.frame
        if frame.index.name == "method":
            frame = frame.assign(method=frame.index)
        cells = {key: frame.filter(names).to_numpy() for key, names in _COLUMNS.items()}
        rows = [self.about(**{key: cells[key][at] for key in cells}) for at in range(len(frame))]
        return [*[About()] * table.n_labels, *columns], rows

"""What a run concludes, as the closing text, the page and a notebook all show it."""

from dataclasses import dataclass

import pandas as pd

from knfst.analysis.run import Analysis
from knfst.analysis.standings import Standing
from knfst.analysis.verdict import Verdict, judge, on_data
from knfst.report.tables.formats import Table, or_failed
from knfst.report.tables.paper import sweep_tables

# A protocol with more datasets is shown by its means alone.
MAX_STANDING_COLUMNS = 6
NOT_HELD_OUT = "No held-out test: these rows were ranked against themselves"


@dataclass(frozen=True)
class Conclusion:
    """Of one protocol, or of one sweep, which has no standing and no winner."""

    name: str
    verdict: Verdict
    table: Table
    standing: Standing | None = None


def conclusions(analysis: Analysis) -> dict[str, list[Conclusion]]:
    """By heading. The held-out tests come first, and need none."""
    found: dict[str, list[Conclusion]] = {"": [], NOT_HELD_OUT: []}
    headings = dict.fromkeys(analysis.not_held_out, NOT_HELD_OUT)
    for standing in analysis.standings:
        name, verdict = standing.protocol, judge(analysis, standing)
        conclusion = Conclusion(name, verdict, standing_table(standing), standing)
        found[headings.get(name, "")].append(conclusion)
    for paper in sweep_tables(analysis):
        table, findings = paper.methods_as_rows, []
        remarks: list[str] = []
        points = analysis.sweeps[analysis.sweeps["sweep"] == paper.protocol].groupby("protocol")
        for protocol, datasets in points["dataset"].unique().items():
            findings += analysis.findings_of(protocol, list(datasets))
            remarks += on_data(analysis, protocol, list(datasets))
        verdict = Verdict(f"{table.title}.", table.caption, list(dict.fromkeys(remarks)), findings)
        found[headings.get(protocol, "")].append(Conclusion(paper.protocol, verdict, table))
    return {heading: own for heading, own in found.items() if own}


def standing_table(standing: Standing) -> Table:
    """The short table that goes with a verdict. Its methods are titles."""
    columns = [
        standing.entries["title"].rename("method"),
        standing.ranks.rename("mean_rank"),
        or_failed(standing.means).rename("auc_mean"),
    ]
    if 1 < len(standing.datasets) <= MAX_STANDING_COLUMNS:
        by_dataset = dict(iter(standing.rows.set_index("entry").groupby("dataset")["auc_mean"]))
        columns += [or_failed(by_dataset[name]).rename(name) for name in standing.datasets]
    frame = pd.concat([column.reindex(standing.order) for column in columns], axis=1)
    frame.index = pd.Index(standing.entries["method"][standing.order], name="method")
    return Table(f"standing-{standing.protocol}", standing.protocol, "", frame)

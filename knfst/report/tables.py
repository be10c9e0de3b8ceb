"""Writing a run's `tables/` folder."""

from knfst.files import atomic
from knfst.report.analysis import Analysis
from knfst.report.closing import closing_text
from knfst.report.contents import benchmark_tables
from knfst.report.experiment_tables import experiment_tables
from knfst.report.table_formats import csv_text
from knfst.results import Results


def write_tables(results: Results) -> None:
    """Replace `tables/`. Apart from metrics and summary, a table with no rows has no file."""
    analysis = Analysis(results)
    files = {"metrics.csv": csv_text(analysis.metrics), "summary.txt": closing_text(analysis)}
    for table in [*benchmark_tables(analysis), *experiment_tables(results)]:
        if len(table.frame) or table.name == "summary":
            files[f"{table.name}.csv"] = csv_text(table.frame)
            files[f"{table.name}.md"] = table.markdown()
            files[f"{table.name}.tex"] = table.latex()
    with atomic(results.folder / "tables") as folder:
        folder.mkdir()
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")

"""Join finished runs whose data and splits match, and report on them together."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("first", type=Path, metavar="RUN", help="a results folder")
    parser.add_argument("others", type=Path, nargs="+", metavar="RUN", help="further ones")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="a new folder, such as results/joined"
    )
    parser.add_argument(
        "--reference", help="the method that the others are compared with; default: the first run's"
    )


def run(arguments: Namespace) -> None:
    from knfst.report.figures import write_figures
    from knfst.report.tables.write import write_tables
    from knfst.results.merge import merge
    from knfst.results.reading import Results

    runs = [Results(folder) for folder in (arguments.first, *arguments.others)]
    joined = merge(runs, arguments.output, arguments.reference)
    write_tables(joined)
    write_figures(joined, joined.provenance()["config"]["figures"])
    print((joined.folder / "tables" / "summary.txt").read_text(encoding="utf-8"))
    print(f"The report is {joined.folder / 'report.html'}.")

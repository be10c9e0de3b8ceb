"""Give a verdict on each new row or image, with a model file from `knfst fit`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from knfst.errors import InputError
from knfst.flags import add_dataset_flags, given_keys

# Those of `knfst.data.layout.READER_KEYS`, which is too slow to import for `--help`.
_READER_KEYS = (
    *("encoding", "decimal", "separator", "header_row", "sheet", "format", "missing", "quotes"),
    "time_format",
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path)
    parser.add_argument(
        "rows",
        type=Path,
        help="a table, an array file, a folder of images, or - for standard input",
    )
    add_output_flags(parser)
    own = parser.add_mutually_exclusive_group()
    own.add_argument(
        "--false-alarm-rate", type=float, metavar="RATE", help="in place of the model's"
    )
    own.add_argument("--threshold", type=float, help="flag a novelty above this")
    parser.add_argument(
        "--no-plugins",
        action="store_true",
        help="refuse a model file that names a plug-in, which loading would run",
    )
    add_dataset_flags(parser, only=_READER_KEYS)


def add_output_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, default="-", help="a CSV file; default: standard output"
    )
    parser.add_argument("--report", type=Path, metavar="PAGE.html", help="also write a web page")
    parser.add_argument("--clusters", action="store_true", help="sort the unusual rows into kinds")


def run(arguments: Namespace) -> None:
    if not arguments.model.exists():
        raise InputError(f"{arguments.model} does not exist.")

    from knfst.deployment.model_file import load
    from knfst.deployment.output import checked_outputs, plain_warnings, say_last, write_table
    from knfst.deployment.summary import Summary

    with plain_warnings():
        model = load(arguments.model, plugins=not arguments.no_plugins)
        inputs, images = [arguments.model, arguments.rows], model.known.payload.kind == "images"
        table, page = checked_outputs(arguments.output, arguments.report, inputs, images)
        summary = Summary(
            model.at(arguments.false_alarm_rate, arguments.threshold), arguments.clusters
        )
        write_table(summary.verdicts(arguments.rows, **given_keys(arguments)), table)
    if page:
        summary.page(f"Verdicts on {arguments.rows.name}").write(page)
    say_last([*summary.clusters, summary.closing_line()], arguments.output, arguments.report)

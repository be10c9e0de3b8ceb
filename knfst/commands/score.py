"""Give a verdict on each new row or image, with a model file from `knfst fit`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from knfst.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path)
    parser.add_argument("rows", type=Path, help="a table, an array file, or a folder of images")
    parser.add_argument("-o", "--output", type=Path, required=True, help="such as verdicts.csv")
    parser.add_argument(
        "--no-plugins",
        action="store_true",
        help="refuse a model file that names a plug-in, which loading would run",
    )


def run(arguments: Namespace) -> None:
    if arguments.output.suffix.lower() not in ("", ".csv", ".txt"):
        raise InputError(f"The verdicts are CSV, so name the output .csv, not {arguments.output}.")
    for path in (arguments.model, arguments.rows):
        if not path.exists():
            raise InputError(f"{path} does not exist.")

    from knfst.deployment.model_file import load
    from knfst.deployment.output import checked_output, closing_line, plain_warnings, write_verdicts

    output = checked_output(arguments.output, [arguments.model, arguments.rows])
    with plain_warnings():
        model = load(arguments.model, plugins=not arguments.no_plugins)
        flagged, total = write_verdicts(model.score_blocks(arguments.rows), output)
    print(f"Wrote {arguments.output}.")
    print(closing_line(flagged, total, model.recipe["false_alarm_rate"]))

"""Fit a run's winner, or a named method, on all known rows, and write a model file."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from knfst.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("config", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True, help="such as parts.knfst")
    parser.add_argument("--dataset", help="needed if the config has several")
    parser.add_argument("--features", help="default: the winner's, or with --method the first")
    parser.add_argument("--protocol", help="the protocol whose winner is taken")
    parser.add_argument("--method", help="one of the config's, or a built-in one; needs no run")
    parser.add_argument(
        "--false-alarm-rate",
        type=float,
        metavar="RATE",
        help="the share of known rows to flag; default: the config's, or 0.05",
    )
    parser.add_argument("--max-rows", type=int, metavar="N", help="train on a sample of about N")


def run(arguments: Namespace) -> None:
    rate, max_rows = arguments.false_alarm_rate, arguments.max_rows
    if rate is not None and not 0 < rate < 1:
        raise InputError(
            f"--false-alarm-rate is a share between 0 and 1, such as 0.05, not {rate}."
        )
    if max_rows is not None and max_rows < 2:
        raise InputError(f"--max-rows must be at least 2, not {max_rows}.")

    from knfst.deployment.choice import choose_pair
    from knfst.deployment.fitting import fit_model
    from knfst.deployment.model_file import save
    from knfst.deployment.output import checked_output, plain_warnings
    from knfst.planning.config import load_config

    config, say = load_config(arguments.config), partial(print, flush=True)
    data = [path for spec in config.datasets.values() for path in spec["paths"]]
    output = checked_output(arguments.output, [arguments.config, *data])
    choice = choose_pair(
        config, arguments.dataset, arguments.features, arguments.protocol, arguments.method
    )
    for line in choice.text:
        say(line)
    with plain_warnings():
        model = fit_model(config, choice, rate, max_rows, say)
        save(model, output)
    say(
        f"Threshold: {model.threshold:.6g}, to flag {100 * model.recipe['false_alarm_rate']:g}% of "
        f"known rows, from {len(model.calibration.left_out.scores):,} held-out scores."
    )
    say(f"Wrote {arguments.output}. It contains the training data.")

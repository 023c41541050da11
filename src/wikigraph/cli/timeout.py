"""`--timeout`, for the commands that wait on a store or a query."""

import math

import click

from wikigraph.cli.options import Decorator

STORE_SECONDS = 600
_LONGEST = 24 * 3600


def timeout_option(purpose: str, default: float) -> Decorator:
    """The command gets `seconds`."""
    return click.option(
        "--timeout",
        "seconds",
        default=float(default),
        metavar="SECONDS",
        callback=_checked,
        help=f"{purpose}  [default: {default:g}]",
    )


def _checked(_context: click.Context, _option: click.Parameter, seconds: float) -> float:
    if math.isnan(seconds) or not 0 < seconds <= _LONGEST:
        raise click.BadParameter(f"give more than 0 seconds and at most {_LONGEST}.")
    return seconds

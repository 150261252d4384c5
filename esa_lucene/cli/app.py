"""How the `esa` and `tsa` commands start and fail."""

import functools
import gc
import inspect
import io
import logging
import os
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from esa_lucene.base.errors import ESAError, InputError
from esa_lucene.base.progress import log
from esa_lucene.base.texts import harmless
from esa_lucene.base.version import __version__

Command = Callable[..., None]


def new_app(help: str, commands: Mapping[str, Command]) -> typer.Typer:
    app = typer.Typer(
        help=help, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    if len(commands) > 1:
        app.callback()(_take_version)
    for name, command in commands.items():
        # Left to itself, the list of commands cuts each description short.
        summary = " ".join((command.__doc__ or "").partition("\n\n")[0].split())
        app.command(name, cls=_EachOptionOnce, short_help=summary)(_with_groups_spread(command))
    return app


def run(app: typer.Typer) -> None:
    """Run a command; a user's mistake ends in a message and status 1, with no traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if chosen else "utf-8", errors="backslashreplace")
    sys.stderr = _Harmless(sys.stderr)
    if sys.stdout.isatty():
        sys.stdout = _Harmless(sys.stdout)
    log.addHandler(logging.StreamHandler(sys.stderr))
    log.setLevel(logging.INFO)
    # Batches are many small tuples with no cycles, which the collector would visit over and over.
    gc.set_threshold(200_000)
    try:
        app()
    except (ESAError, OSError) as error:
        sys.exit(f"Error: {error}")
    finally:
        gc.freeze()  # At exit Python would else search all of numba's objects for cycles.


class _Harmless:
    """A stream through which no user's text can drive the terminal."""

    def __init__(self, stream: Any) -> None:
        self.unfiltered = stream

    def write(self, text: str) -> int:
        return self.unfiltered.write(harmless(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.unfiltered, name)


class _EachOptionOnce(TyperCommand):
    """The parser would keep the last value and drop the others."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(args=list(args))
        for option, count in Counter(given).items():
            if count > 1 and not option.multiple and not getattr(option, "is_flag", False):
                raise InputError(f"{option.opts[0]} is given {count} times. Give it once.")
        return super().parse_args(ctx, args)


def _with_groups_spread(command: Command) -> Command:
    """A parameter whose type is a dataclass stands for the options that its fields declare."""
    signature = inspect.signature(command)
    groups = {
        name: inspect.signature(parameter.annotation)
        for name, parameter in signature.parameters.items()
        if hasattr(parameter.annotation, "__dataclass_fields__")
    }
    spread = [
        member.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, parameter in signature.parameters.items()
        for member in (groups[name].parameters.values() if name in groups else [parameter])
    ]

    @functools.wraps(command)
    def gathered(**values: Any) -> None:
        for name, group in groups.items():
            members = {member: values.pop(member) for member in group.parameters}
            values[name] = signature.parameters[name].annotation(**members)
        command(**values)

    gathered.__signature__ = inspect.Signature(spread)  # type: ignore[attr-defined]
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in spread}
    return gathered


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"esa-lucene {__version__}")
        raise typer.Exit


def _take_version(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass

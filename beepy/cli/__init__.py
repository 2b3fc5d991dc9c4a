"""The ``beepy`` command. Each command imports its libraries when it runs, so that help is quick."""

import atexit
import gc
import io
import sys
import warnings
from typing import Annotated

import typer

import beepy
from beepy.cli import dashboard, demo, records, varroa, wings
from beepy.cli.console import command_group, report
from beepy.errors import InputWarning, plain_message

app = command_group("Count Varroa mites in hyperspectral cubes; identify subspecies from wings.")
app.add_typer(varroa.app, name="varroa")
app.add_typer(wings.app, name="wings")
app.add_typer(records.app, name="records")
app.command()(dashboard.dashboard)
app.command()(demo.demo)


@app.callback(invoke_without_command=True)
def _options(
    version: Annotated[bool, typer.Option("--version", help="Print beepy's version.")] = False,
) -> None:
    if version:
        typer.echo(f"beepy {beepy.__version__}")
        raise typer.Exit


def main() -> None:
    """Run the command; bad input exits with status 2 and one plain message."""
    gc.set_threshold(100_000)  # By default, a large sheet's rows are searched again and again.
    atexit.register(gc.freeze)  # Nor need every library be searched on the way out.
    for stream in (sys.stdout, sys.stderr):
        # Redirected on Windows, they would use a code page that lacks most names' letters.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding=None if stream.isatty() else "utf-8", errors="backslashreplace"
            )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="PIL")  # They concern tags, never pixels.
        warnings.simplefilter("always", InputWarning)
        warnings.showwarning = lambda message, *_, **__: report(str(message))
        try:
            app(prog_name="beepy")
        except Exception as error:
            if (message := plain_message(error)) is None:
                raise
            report(message)
            if isinstance(error, OSError):  # A library's abandoned writer fails again as it goes.
                sys.unraisablehook = lambda failure: None
            sys.exit(2)

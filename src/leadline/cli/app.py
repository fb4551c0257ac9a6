"""The program, and its groups of commands."""

from typing import Annotated

from typer import Exit, Option, Typer

import leadline

# Plain help, since drawing it with Rich would double the time that it takes.
app = Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
train = Typer(rich_markup_mode=None, help="Make a model from your own labels.")
benchmark = Typer(rich_markup_mode=None, help="Score methods and models against labels.")
app.add_typer(train, name="train")
app.add_typer(benchmark, name="benchmark")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"leadline {leadline.__version__}")
        raise Exit


@app.callback()
def _leadline(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Raw multibeam and side-scan in; a depth grid, a mosaic and contacts out. Start with: leadline demo"""

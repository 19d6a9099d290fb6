"""Workflow files on the command line."""

from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import typer

if TYPE_CHECKING:
    from blocks.loader import Loaded


def refuse(message: str) -> NoReturn:
    typer.echo(message, err=True)
    raise typer.Exit(2)


def read_workflow(
    path: Path, *, show_notices: bool = True, to_stderr: bool = True
) -> "Loaded | None":
    """Print the file's problems, and give it if it has no mistakes."""
    from blocks.loader import load_bytes

    try:
        loaded = load_bytes(path.read_bytes())
    except OSError as error:
        typer.echo(f"{path}: cannot be read: {error.strerror}.", err=to_stderr)
        return None
    for problem in loaded.problems if show_notices else loaded.mistakes:
        typer.echo(f"{path}: {problem.severity}: {problem}", err=to_stderr)
    return None if loaded.mistakes else loaded

"""How a report ends a run: its formats, and the exit status."""

import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from failloud.core.errors import InputError, Place
from failloud.disk.files import Folder
from failloud.report import SEVERITIES, Report, Severity
from failloud.report.formats import FORMATS, render

PATHS_START_AT = "failloud.folder"
"""The key in click's `meta` for the folder that a report's paths are relative to."""
_REPORT_SUFFIXES = ("", ".json", ".log", ".md", ".sarif", ".txt")


def reporting(command: Callable[..., Report]) -> Callable[..., None]:
    """Print the report that a command returns, and exit by its findings."""

    @click.option("--format", "format_", type=click.Choice(FORMATS), default="text")
    @click.option(
        "--save",
        type=(click.Choice(FORMATS), click.Path(dir_okay=False, path_type=Path)),
        multiple=True,
        metavar="FORMAT FILE",
        help="Also write the report to a file. May be repeated.",
    )
    @click.option(
        "--fail-on",
        type=click.Choice(SEVERITIES),
        default="error",
        show_default=True,
        help="Exit with 1 on a finding of this severity or worse.",
    )
    @functools.wraps(command)
    def run(
        format_: str, save: Sequence[tuple[str, Path]], fail_on: Severity, **options: Any
    ) -> None:
        for _, file in save:
            _check_replaceable(file)
        report = command(**options)
        context = click.get_current_context()
        move = _from_repository(context.meta.get(PATHS_START_AT, Path.cwd()))
        for saved_format, file in save:
            _save(file, click.unstyle(render(report, saved_format, fail_on, move)))
        click.echo(render(report, format_, fail_on, move), nl=False)
        context.exit(report.fails(fail_on))

    return run


def _from_repository(folder: Path) -> Callable[[Place], Place]:
    """Makes a place in `folder` relative to its repository, or outside git to the working one."""
    tops = (above for above in (folder, *folder.parents) if (above / ".git").exists())
    top = next(tops, Path.cwd())
    return lambda at: Place(Path(os.path.relpath(folder / at.path, top)).as_posix(), at.line)


def _check_replaceable(file: Path) -> None:
    # Saving replaces the file, which must not happen to a device or a link's target.
    if file.is_symlink() or (file.exists() and not file.is_file()):
        raise InputError(f"cannot save to {file}: it is not a regular file")
    # In `--save json *.csv`, the shell makes the first input the report's name.
    if file.exists() and file.suffix not in _REPORT_SUFFIXES and file.stat().st_size:
        help = "--save takes a format, and then the name of the report"
        raise InputError(f"cannot save to {file}: it exists, and is no report", help=help)


def _save(file: Path, text: str) -> None:
    try:
        Folder(file.parent).apply({file.name: text})
    except InputError as error:
        raise InputError(f"{file}: {error.cause}") from None

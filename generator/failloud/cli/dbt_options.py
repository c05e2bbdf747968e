"""The options of every command that reaches the warehouse."""

import functools
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import click
import yaml

from failloud.cli.options import open_project, project_dir_option
from failloud.report import Report
from failloud.warehouse import Dbt


def _parse_vars(context: click.Context, parameter: click.Parameter, text: str) -> dict[str, Any]:
    try:
        given = yaml.safe_load(text)
    except yaml.YAMLError:
        given = None
    if not isinstance(given, dict):
        raise click.BadParameter("it must be a YAML mapping, such as '{region: eu}'")
    return given


def with_dbt(command: Callable[..., Report]) -> Callable[..., Report]:
    """Give a command its `project`, and the `dbt` that runs there, with a clock to set."""
    return click.option(
        "--as-of",
        type=click.DateTime(["%Y-%m-%d"]),
        metavar="DATE",
        help="Stand the clock at the start of this day, and hide later rows.",
    )(with_clockless_dbt(command))


def with_clockless_dbt(command: Callable[..., Report]) -> Callable[..., Report]:
    @project_dir_option
    @click.option("--dbt", "program", metavar="PATH", help="Default: on PATH, or beside failloud.")
    @click.option("--target", help="As for dbt.")
    @click.option("--profiles-dir", type=click.Path(path_type=Path), help="As for dbt.")
    @click.option("--vars", "vars_", default="{}", callback=_parse_vars, help="As for dbt.")
    @functools.wraps(command)
    def run(
        project_dir: Path | None,
        program: str | None,
        target: str | None,
        profiles_dir: Path | None,
        vars_: dict[str, Any],
        as_of: datetime | None = None,
        **options: Any,
    ) -> Report:
        project = open_project(project_dir)
        clock = {"failloud_as_of": str(as_of.date())} if as_of else {}
        dbt = Dbt(project.folder.root, program, target, profiles_dir, vars_ | clock)
        return command(project=project, dbt=dbt, **options)

    return run

"""The `failloud` command. Each subcommand's module is imported only when it runs."""

import atexit
import gc
import importlib
from typing import Any

import click

from failloud.core.errors import InputError
from failloud.report.text import printable

_GROUPS = {
    "To start": ("demo", "init", "drill", "learn"),
    "While you write a contract": ("generate", "backtest", "explain", "lint"),
    "Before a merge": ("audit", "review", "diff"),
    "After a build": ("report", "accept"),
    "Before a file loads": ("gate", "release"),
}
_COMMANDS = [name for names in _GROUPS.values() for name in names]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(
            importlib.import_module(f"{__name__}.{cmd_name}"), cmd_name
        )
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for heading, names in _GROUPS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            rows = [(f"{each.name:{width}}", each.get_short_help_str(100)) for each in commands]
            with formatter.section(heading):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        # Imports and syntax trees are many small objects, which the default scans again and again.
        gc.set_threshold(100_000, 10, 10)
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"{click.style('error', fg='red')}: {printable(str(error))}", err=True)
            if error.help:
                click.echo(f"  help: {printable(error.help)}", err=True)
            ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="failloud")
def main() -> None:
    """Make a dbt build fail when data changes meaning while its shape stays valid.

    Exit status: 0 clean, 1 findings, 2 the job could not be done.
    """
    atexit.register(gc.freeze)

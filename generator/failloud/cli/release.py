from pathlib import Path

import click

from failloud.cli.gate import FOLDER
from failloud.core.clock import moment
from failloud.gate.release import release_file
from failloud.report.text import printable


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--state", type=FOLDER, required=True, help="The gate's state folder.")
@click.option("--reason", required=True, help="Why the file is sound. It is kept in the state.")
@click.option("--new-baseline", is_flag=True, help="Compare later files with this one onwards.")
@click.option("--to", type=FOLDER, help="Move it here. Default: where it came from.")
def release(file: Path, state: Path, reason: str, new_baseline: bool, to: Path | None) -> None:
    """Let a file through that the gate rejected."""
    place = release_file(file, state, reason, moment(), to=to, starts_baseline=new_baseline)
    baseline = " It is the new baseline." if new_baseline else ""
    click.echo(printable(f"Released {place}: the gate will let it through.{baseline}"))

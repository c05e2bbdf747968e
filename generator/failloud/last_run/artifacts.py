"""What dbt left in its target folder: the results, and the manifest of the same invocation."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from failloud.core.clock import moment
from failloud.core.errors import InputError
from failloud.last_run.graph import Graph, Node

RESULTS, _MANIFEST = "run_results.json", "manifest.json"
_LONGEST_AGE = timedelta(days=1)
_ENDING = re.compile(r"Command `[^`]* (\w+)` (?:failed|succeeded) at")


@dataclass(frozen=True)
class Result:
    node: Node
    status: str
    message: str
    failures: int | None
    sql: str
    started: datetime

    @property
    def is_broken(self) -> bool:
        """A test that found something, as opposed to one that could not run."""
        return self.status in ("fail", "warn")

    @property
    def may_be_error(self) -> bool:
        """dbt 2 records a test whose query was refused as it does one that found a row."""
        return (self.status, self.failures, self.message) == ("fail", 1, "Error")

    @property
    def is_fine(self) -> bool:
        return self.status in ("pass", "success", "skipped", "no-op", "reused")


@dataclass(frozen=True)
class Run:
    invocation: str
    ended: datetime
    arguments: Mapping[str, Any]
    results: Mapping[str, Result]
    graph: Graph

    @property
    def command(self) -> str:
        which = self.arguments.get("which")
        return f"dbt {'docs generate' if which == 'generate' else which}"


def read_run(root: Path, folder: Path) -> Run:
    """Raises InputError unless the folder holds a whole run of the last day."""
    with _reading(RESULTS):
        document = json.loads((folder / RESULTS).read_bytes())
        invocation = document["metadata"]["invocation_id"]
        ended = _time(document["metadata"]["generated_at"])
    if moment() - ended > _LONGEST_AGE:
        raise InputError(f"the results are from {ended:%Y-%m-%d %H:%M} UTC, over a day ago")
    with _reading(_MANIFEST):
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        if manifest["metadata"]["invocation_id"] != invocation:
            raise InputError(f"{RESULTS} and {_MANIFEST} are from different dbt invocations")
        graph = Graph.of(manifest)
    with _reading(RESULTS):
        results = {each["unique_id"]: _result(each, graph, ended) for each in document["results"]}
        run = Run(invocation, ended, dict(document["args"]), results, graph)
    if command := _later_abort(root, run):
        raise InputError(f"a later `dbt {command}` stopped at an error before it wrote results")
    return run


def _later_abort(root: Path, run: Run) -> str | None:
    """A parse error leaves both files as they were. Only dbt's log knows of it."""
    log = root / (run.arguments.get("log_path") or "logs") / "dbt.log"
    with _reading(log.name):
        text = log.read_text("utf-8", errors="replace") if log.is_file() else ""
    later = _ENDING.split(text.partition(run.invocation)[2])[2:]
    aborted = (
        command
        for said, command in zip(later[::2], later[1::2], strict=False)
        if "Encountered an error:" in said and command in ("build", "test", "retry")
    )
    return next(aborted, None)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"there is no {name}") from None
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{name} is half written, or is not dbt's") from None


def _result(entry: Mapping[str, Any], graph: Graph, ended: datetime) -> Result:
    starts = [step["started_at"] for step in entry.get("timing") or () if step.get("started_at")]
    node = graph.node(entry["unique_id"])
    return Result(
        node,
        entry["status"],
        entry.get("message") or "",
        entry.get("failures"),
        entry.get("compiled_code") or node.entry.get("compiled_code") or "",
        _time(starts[-1]) if starts else ended,
    )


def _time(text: str) -> datetime:
    return moment(datetime.fromisoformat(text))

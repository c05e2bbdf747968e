"""Runs one of the dbt package's macros in the user's dbt. macros/commands/ is the other end."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, is_dataclass
from pathlib import Path
from typing import Any

import click
import yaml

from failloud.core import progress
from failloud.core.errors import InputError
from failloud.rules.relation import Relation

_PACKAGE_FORMAT = 2
_PART_LENGTH = 30_000
"""Windows allows an environment variable 32,767 characters."""
_TOLD = re.compile(r"failloud (\w+): (.*)", re.DOTALL)
# Where in failloud's own macros and SQL it happened says nothing of the cause.
_NOISE = re.compile(
    r"(?m)^\s*(?:> |LINE \d+:|\^|Encountered an error:|Runtime Error$|.* inline_query "
    r"|\(in \S+:\d+:\d+\)$|--> ).*"
)


@dataclass(frozen=True)
class Answer:
    rows: list[list[str | None]]
    told: Mapping[str, list[Any]]
    """What else the macro said, by topic."""


class DbtError(InputError):
    """With dbt's own reason, and what the macro had `told` before it."""

    def __init__(self, complaints: list[str], status: int, told: Mapping[str, list[Any]]) -> None:
        said = " ".join(_NOISE.sub("", "\n".join(complaints)).split())[:1500]
        is_uninstalled = "'failloud' is undefined" in said
        help = "add failloud to packages.yml, as `failloud init` does, and run `dbt deps`"
        cause = f"dbt failed: {said or f'it exited with {status}'}"
        super().__init__(cause, help=help if is_uninstalled else "")
        self.told = told
        self.is_killed = status < 0


@dataclass(frozen=True)
class Dbt:
    project_dir: Path
    program: str | None = None
    target: str | None = None
    profiles_dir: Path | None = None
    vars: Mapping[str, Any] = field(default_factory=dict)
    profile: str | None = None
    scratch: Path | None = None
    """A target folder for several calls to share, so that dbt parses the project once."""

    def ask(self, macro: str, request: object, *, steps: int = 0) -> Answer:
        """One dbt call. Progress counts the macro's `steps` queries.

        `dbt show` fires no hooks, and with a target folder of its own it leaves the user's alone.
        dbt 2's would fire them, so there the package stops the parse and asks for an operation.
        """
        inline = f"{{{{ failloud.require_format({_PACKAGE_FORMAT}) ~ failloud.{macro}() }}}}"
        command = ["show", "--inline", inline, "--limit", "-1"]
        env = _as_environment(request)
        try:
            told = self._run(command, env, steps)
        except DbtError as error:
            if "needs_operation" not in error.told:
                raise
            command = ["run-operation", "failloud._operation", "--args", f"{{name: {macro}}}"]
            told = self._run(command, env, steps)
        return Answer([row for rows in told.pop("rows", ()) for row in rows], told)

    def ask_each(self, macro: str, items: Sequence[Any], shared: Mapping[str, Any]) -> list[Any]:
        """Each item's result or DbtError. It takes one dbt call, and another for each error."""
        results: list[Any] = []
        while left := items[len(results) :]:
            answers, error = self.ask_until_error(macro, left, shared)
            results += [*answers, error] if error else answers
        return results

    def ask_until_error(
        self, macro: str, items: Sequence[Any], shared: Mapping[str, Any]
    ) -> tuple[list[Any], DbtError | None]:
        """The results of one dbt call, and the error of the item after them."""
        try:
            answer = self.ask(macro, {**shared, "items": items}, steps=len(items))
        except DbtError as error:
            results = error.told["result"]
            if error.is_killed or not error.told["connected"] or len(results) == len(items):
                raise
            return results, error
        return answer.told["result"], None

    def compile(self, select: Sequence[str], exclude: Sequence[str]) -> dict[str, list[str]]:
        """Compiles as for a full refresh, and gives the queries that each node ran meanwhile."""
        command = ["compile", "--full-refresh", "--indirect-selection", "empty"]
        # To compile an on-run hook or an analysis is to run any query in its Jinja.
        others = (f"resource_type:{kind}" for kind in ("operation", "analysis", "unit_test"))
        command += ["--select", *select, "--exclude", *others, *exclude]
        queries = defaultdict(list)
        for node, sql in self._run(command, {}, 0)["query"]:
            queries[node].append(sql)
        return queries

    def manifest(self) -> Any:
        """The one that the last call left in `scratch`."""
        assert self.scratch
        return json.loads((self.scratch / "manifest.json").read_bytes())

    def nodes(self, kinds: Iterable[str], keys: Iterable[str], selector: str | None) -> list[Any]:
        """What `dbt ls` says of the enabled nodes of these kinds."""
        command = ["ls", "--resource-type", *kinds, "--output-keys", *keys]
        return self._run([*command, *(["--select", selector] if selector else [])], {}, 0)["node"]

    def _run(self, command: list[str], env: Mapping[str, str], steps: int) -> dict[str, list[Any]]:
        told: dict[str, list[Any]] = defaultdict(list)
        complaints = []
        with (
            tempfile.TemporaryDirectory(prefix="failloud-") as scratch,
            progress.step("running dbt", steps) as step,
            self._start(command, env, str(self.scratch or scratch)) as process,
        ):
            for name, level, text, data in _events(process.stdout or ()):
                if name == "JinjaLogInfo" and (said := _TOLD.fullmatch(text)):
                    told[said[1]].append(json.loads(said[2]))
                    step.done += said[1] in ("rows", "result")
                elif name == "SQLQuery":
                    told["query"].append((data.get("node_info", {}).get("unique_id"), data["sql"]))
                elif name == "ShowNode":
                    told["rows"].append([list(row.values()) for row in json.loads(text)])
                elif name in ("PrintEvent", "ListCmdOut") and text.startswith('{"'):
                    told["node"].append(json.loads(text))
                elif level == "error" and name != "MainStackTrace":
                    complaints.append(click.unstyle(text))
                    told["blamed"].append(data.get("node_info", {}).get("unique_id"))
        if process.returncode:
            raise DbtError(complaints, process.returncode, told)
        return told

    def _start(
        self, command: list[str], env: Mapping[str, str], scratch: str
    ) -> subprocess.Popen[str]:
        options = {
            "--output": command[0] != "run-operation" and "json",
            "--project-dir": ".",
            "--target-path": scratch,
            "--log-path": scratch,
            "--log-level-file": "error",  # or the data's values would be written there
            "--log-level": "debug" if command[0] == "compile" else "info",  # for its queries
            "--log-format": "json",
            "--target": self.target,
            "--profile": self.profile,
            "--profiles-dir": self.profiles_dir and self.profiles_dir.resolve(),
            "--vars": self.vars and _as_one_line(self.vars),
        }
        given = [str(part) for name, value in options.items() if value for part in (name, value)]
        writes = "--write-json" if command[0] in ("ls", "compile") else "--no-write-json"
        keeps = [writes] if self.scratch else []
        try:
            return subprocess.Popen(
                [self._program(), *command, "--no-quiet", *keeps, *given],
                cwd=self.project_dir,
                env={**os.environ, **env, "RUST_BACKTRACE": "0"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise InputError(f"cannot run dbt: {error.strerror}") from None

    def _program(self) -> str:
        beside_us = shutil.which("dbt", path=Path(sys.executable).parent)
        found = shutil.which(self.program) if self.program else shutil.which("dbt") or beside_us
        if not found:
            cause = f"there is no program {self.program or 'dbt on PATH'}"
            raise InputError(cause, help="give the path of your dbt with --dbt")
        return str(Path(found).absolute())


def _as_one_line(vars: Mapping[str, Any]) -> str:
    return yaml.safe_dump(dict(vars), default_flow_style=True, width=sys.maxsize).strip()


def _as_environment(request: object) -> dict[str, str]:
    text = json.dumps(request, default=_plain, separators=(",", ":"))
    parts = [text[start : start + _PART_LENGTH] for start in range(0, len(text), _PART_LENGTH)]
    numbered = {f"FAILLOUD_REQUEST_{n}": part for n, part in enumerate(parts)}
    return numbered | {"FAILLOUD_REQUEST_PARTS": str(len(parts))}


def _plain(value: object) -> object:
    if isinstance(value, Relation):
        return asdict(value) | {"version": value.pinned_version or None}
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else str(value)


def _events(lines: Iterable[str]) -> Iterator[tuple[str, str, str, Any]]:
    """Each log line's name, level, text and data. What is no JSON is a crash or a usage error."""
    for line in lines:
        try:
            event = json.loads(line)
            about, data = event["info"], event["data"]
            yield about["name"], about["level"], data.get("preview") or about["msg"], data
        except (ValueError, KeyError, TypeError):
            yield "", "error", line, {}

"""The project's own dbt settings, where they keep a generated test from failing the build."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from failloud.core.words import count
from failloud.document import Node
from failloud.project import Project
from failloud.project.weakening import HARMLESS, singular_test_configs, weakening
from failloud.report import Finding

_NAME = re.compile(r"(?m)^ +name: (failloud_\w+)$")


def disarming_findings(project: Project, outputs: Mapping[str, str]) -> list[Finding]:
    """`outputs` has the text of each file that holds generated tests."""
    patches = singular_test_configs(project)
    affected: dict[Node, int] = {}
    for path, text in outputs.items():
        is_singular = path.endswith(".sql")
        names = [posixpath.basename(path)[: -len(".sql")]] if is_singular else _NAME.findall(text)
        moot = {"fail_calc"}  # the macro sets its own
        if is_singular:
            moot |= {"where", "severity"} if "severity='warn'" in text else {"where"}
        for name in names:
            levels = list(filter(None, (patches.get(name), *_levels(project, path, name))))
            for key, harmless in HARMLESS.items():
                if key not in moot and (node := weakening(levels, key, harmless)):
                    affected[node] = affected.get(node, 0) + 1
    findings = [_finding(node, count(n, "generated test")) for node, n in affected.items()]
    scopes = (("vars", project.config.get_text("name") or ""), ("vars", "failloud"), ("vars",))
    levels = list(filter(None, (project.config.get(*scope) for scope in scopes)))
    if outputs and (node := weakening(levels, "failloud_time_rules", HARMLESS["enabled"])):
        help = "pass it with --vars, only where the data is not production's"
        findings.append(replace(_finding(node, "the guards"), help=help))
    return findings


def _levels(project: Project, path: str, name: str) -> Iterator[Node]:
    """The blocks of dbt_project.yml that apply to the test, nearest first."""
    tops = (top for kind in ("test", "model", "seed", "snapshot") for top in project.paths(kind))
    top = next((top for top in tops if path.startswith(f"{top}/")), "")
    folders = path.removeprefix(top).lstrip("/").split("/")[:-1]
    keys = [project.config.get_text("name") or "", *folders, name]
    for depth in range(len(keys), -1, -1):
        blocks = (project.config.get(section, *keys[:depth]) for section in ("data_tests", "tests"))
        yield from filter(None, blocks)


def _finding(node: Node, affected: str) -> Finding:
    setting, is_computed = f"{node.key.rpartition('.')[2]}: {node.text()}", "{{" in node.text()
    verb = "may keep" if is_computed else "keeps"
    return Finding(
        "guarantee-dropped",
        "warning" if is_computed else "error",
        node.place,
        f"`{setting}` {verb} {affected} from failing the build as the contracts ask",
        "limit that setting to your other tests, and soften a rule in its contract",
        identity=f"{node.key} {node.text()}",
    )

"""Proposals as a contract's text: a new file, or the lines that an existing one gains."""

import re
from collections.abc import Sequence
from typing import Any

from failloud.core.words import series
from failloud.document import parse
from failloud.document.edit import with_lines
from failloud.init.layout import Commented, flow, lines
from failloud.learn.proposals import Proposal, Proposals


def new_text(
    head: dict[str, object], proposals: Proposals, summary: str, beside: Sequence[str]
) -> str:
    """`beside` has the paths of the relation's other contracts."""
    fields = {name: _commented(each) for name, each in proposals.fields.items()}
    document = {**head, **proposals.whole.keys, **({"fields": fields} if fields else {})}
    seen = "; ".join([summary, *proposals.whole.evidence])
    header = [f"# Learnt by `failloud learn` from {seen}."]
    if beside:
        header.append(f"# It adds what would not fit into {_plain(series(beside))}.")
    return "\n".join([*header, *lines(document)]) + "\n"


def extended(text: str, proposals: Proposals) -> tuple[str, Proposals]:
    """The text with the proposals as new lines, and those for which a line would have to change."""
    left = Proposals(Proposal(), {})
    for key, value in proposals.whole.keys.items():
        if (edited := _merged(text, (key,), value)) is None:
            left.whole.keys[key] = value
        text = edited or text
    for name, proposal in proposals.fields.items():
        if (edited := _merged(text, ("fields", name), _commented(proposal))) is None:
            left.fields[name] = proposal
        text = edited or text
    return text, left


def _merged(text: str, path: tuple[str, ...], given: Any) -> str | None:
    """A key that is there keeps its value. A field, its constraints or a list gains the rest."""
    node = parse(text, "")
    for depth, step in enumerate(path):
        if step not in node.entries():
            for outer in reversed(path[depth:]):
                given = {outer: given}
            return with_lines(text, path[:depth], list(lines(given)))
        node = node.entries()[step]
    if isinstance(given, list) and path[-1] in ("checks", "accepted"):
        return with_lines(text, path, [f"- {flow(item)}" for item in given])
    if not isinstance(given, Commented) and path[-1] != "constraints":
        return text
    keys: Any = given.value if isinstance(given, Commented) else given
    edited: str | None = text
    if new := {key: value for key, value in keys.items() if key not in node.entries()}:
        comment = [f"# {given.comment}"] if isinstance(given, Commented) else []
        edited = with_lines(text, path, [*comment, *lines(new)])
    for key in (key for key in keys if key not in new):
        edited = edited and _merged(edited, (*path, key), keys[key])
    return edited


def _commented(proposal: Proposal) -> Commented:
    said = _plain("; ".join(proposal.evidence))
    return Commented(f"{said[:1].upper()}{said[1:]}.", proposal.keys)


def _plain(comment: str) -> str:
    return re.sub(r"[^\w %,./;-]", "?", comment)

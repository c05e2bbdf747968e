"""What an incremental run does when its SQL and its table have different columns."""

from dataclasses import dataclass

from failloud.sql.columns import ColumnSet

POLICIES = ("ignore", "append_new_columns", "sync_all_columns", "fail")


@dataclass(frozen=True)
class ColumnChanges:
    """Columns and struct members, each with the file that names it."""

    added: dict[str, str]
    removed: dict[str, str]
    members: set[str]
    unknown: list[str]
    """Why there may be more."""

    @classmethod
    def between(cls, old: ColumnSet, new: ColumnSet) -> "ColumnChanges":
        added, removed = _only_in(new, old), _only_in(old, new)
        members = {*added, *removed} - {*old.named, *new.named}
        reasons = sorted({hidden.reason for hidden in old.hidden ^ new.hidden})
        return cls(added, removed, members, reasons)


@dataclass(frozen=True)
class RunResult:
    text: str
    is_silent_loss: bool = False


def outcome(difference: ColumnChanges, policy: str, is_guarded: bool) -> RunResult:
    added, removed, members = difference.added.keys(), difference.removed.keys(), difference.members
    if policy == "fail":
        return RunResult("dbt will fail in production")
    if policy == "sync_all_columns":
        effects = ["leave the old rows NULL in what is new"] if added else []
        effects += ["drop what is removed, with its data"] if removed else []
        return RunResult(f"production will {' and '.join(effects)}")
    lost = added if policy == "ignore" else added & members
    if is_guarded and (lost or removed):
        return RunResult("the guard will stop production's run")
    if policy == "ignore" and removed - members:
        return RunResult("dbt will fail in production, whose table still expects what is removed")
    if lost:
        return RunResult("production will discard the new data, and stay green", True)
    effects = ["the old rows NULL in what is new"] if added else []
    effects += ["the new rows NULL in what is removed"] if removed else []
    return RunResult(f"production will leave {' and '.join(effects)}")


def _only_in(ours: ColumnSet, theirs: ColumnSet) -> dict[str, str]:
    """What `theirs` surely lacks. Columns hidden on their side alone may include any of ours."""
    found = {}
    for name, column in ours.named.items():
        other = theirs.named.get(name)
        if not other and theirs.hidden <= ours.hidden:
            found[name] = column.path
        elif other and other.members:
            found |= {name + m: column.path for m in column.members if m not in other.members}
    return found

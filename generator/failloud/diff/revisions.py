"""Pairs each contract with its earlier version, and finds the changes between them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from failloud.contract import Contract, read_contracts
from failloud.contract.formats.avro import read_avro
from failloud.core.errors import InputError, Place
from failloud.diff.fields import contract_changes
from failloud.disk.branch import Branch
from failloud.disk.files import Folder
from failloud.rules.change import Change


@dataclass(frozen=True)
class Revision:
    """An added or deleted contract stands on both sides."""

    old: Contract
    new: Contract
    changes: Sequence[Change]


def between_files(folder: Folder, old: str, new: str, mode: str | None) -> list[Revision]:
    before, after = read_contracts(folder, old), read_contracts(folder, new)
    return _revisions(before, after, (folder, folder), lambda path: new, mode, are_moved=False)


def on_branch(
    branch: Branch, old_paths: Sequence[str], new_paths: Sequence[str], mode: str | None
) -> list[Revision]:
    paths = {*old_paths, *new_paths}
    changed = set(filter(branch.has_changed, paths)) | set(old_paths).symmetric_difference(
        new_paths
    )
    if branch.changed:
        # A `$ref` lets another file change a contract.
        changed.update(path for path in paths if "$ref" in branch.after.skim(path))
    before: list[Contract] = []
    unreadable = {}
    for path in filter(changed.__contains__, old_paths):
        try:
            before += read_contracts(branch.before, path)
        except InputError as error:
            unreadable[branch.new_path(path)] = error.cause
    after = [c for path in new_paths if path in changed for c in read_contracts(branch.after, path)]
    revisions = _revisions(before, after, (branch.before, branch.after), branch.new_path, mode)
    return [_uncompared(each, unreadable.get(each.new.place.path)) for each in revisions]


def against_registry(
    folder: Folder, path: str, url: str, subject: str, mode: str | None
) -> list[Revision]:
    from failloud.diff.avro.registry import registered
    from failloud.diff.avro.schema import AvroText, self_contained
    from failloud.diff.avro.verdict import avro_changes

    if not path.lower().endswith((".avsc", ".json")):
        raise InputError("a registry holds Avro schemas, and this file is none", Place(path))
    history, mode = registered(url, subject, mode)
    schema = AvroText(folder.read(path), path, history[-1].references)
    old, new = (read_avro(self_contained(each))[0] for each in (history[-1], schema))
    changes = avro_changes(history, schema, mode)
    return [Revision(old, new, [*changes, *contract_changes(*_prose_only(old, new))])]


def _revisions(
    before: list[Contract],
    after: list[Contract],
    folders: tuple[Folder, Folder],
    new_path: Callable[[str], str],
    mode: str | None,
    are_moved: bool = True,
) -> list[Revision]:
    matchers: tuple[Callable[[Contract, Contract], bool], ...] = (
        lambda old, new: old.dataset == new.dataset and new_path(old.place.path) == new.place.path,
        lambda old, new: old.dataset == new.dataset,
        lambda old, new: bool(old.targets) and old.targets[:1] == new.targets[:1],
        lambda old, new: new_path(old.place.path) == new.place.path and _is_alike(old, new, before),
    )
    revisions, gone, come = [], list(before), list(after)
    for is_same in matchers:
        for old in list(gone):
            if new := next((each for each in come if is_same(old, each)), None):
                gone.remove(old)
                come.remove(new)
                moves = _moves(old, new) if are_moved else ()
                revisions.append(Revision(old, new, [*moves, *_changes(old, new, folders, mode)]))
    for old in gone:
        place = Place(new_path(old.place.path))
        help = "its tests go with it: make sure that nothing relies on them"
        change = Change(
            "contract-removed", "breaking", place, "the contract was deleted", help=help
        )
        revisions.append(Revision(old, old, [change]))
    for new in come:
        change = Change("contract-added", "additive", new.place, "the contract is new")
        revisions.append(Revision(new, new, [change]))
    return revisions


def _is_alike(old: Contract, new: Contract, before: list[Contract]) -> bool:
    """It had its file to itself, or most of its fields are still there."""
    is_alone = sum(each.place.path == old.place.path for each in before) == 1
    return is_alone or 2 * len(old.fields.keys() & new.fields.keys()) > len(old.fields)


def _moves(old: Contract, new: Contract) -> Iterator[Change]:
    if old.dataset != new.dataset:
        yield Change("contract-renamed", "additive", new.place, f"it was called {old.dataset}")
    elif old.place.path != new.place.path:
        yield Change("contract-renamed", "additive", new.place, f"it was in {old.place.path}")
    if old.targets and new.targets:
        was, now = old.targets[0], new.targets[0]
        # `orders` and `shop.orders` may be one relation.
        shorter, longer = sorted((f".{was}", f".{now}"), key=len)
        if not longer.endswith(shorter):
            message = f"it now covers {now}, and no longer {was}"
            help = f"if {was} is still read, give it a contract"
            yield Change("relation-changed", "wording", now.place, message, help=help)


def _changes(
    old: Contract, new: Contract, folders: tuple[Folder, Folder], mode: str | None
) -> list[Change]:
    if old.format != "avro" or new.format != "avro":
        return contract_changes(old, new)
    from failloud.diff.avro.schema import AvroText
    from failloud.diff.avro.verdict import avro_changes

    earlier, later = (
        AvroText(folder.read(each.place.path), each.place.path)
        for folder, each in zip(folders, (old, new), strict=True)
    )
    return [*avro_changes([earlier], later, mode), *contract_changes(*_prose_only(old, new))]


def _prose_only(old: Contract, new: Contract) -> tuple[Contract, Contract]:
    """Two Avro contracts with only their descriptions: `avro_changes` compares the rest."""
    names = old.fields.keys() & new.fields.keys()

    def prose(contract: Contract) -> Contract:
        fields = {
            name: replace(f, type=None) for name, f in contract.fields.items() if name in names
        }
        rules = (r for r in contract.rules if r.clause.sentence and names.issuperset(r.fields))
        return replace(contract, fields=fields, rules=tuple(rules), unenforced=())

    return prose(old), prose(new)


def _uncompared(revision: Revision, cause: str | None) -> Revision:
    if not cause or revision.old is not revision.new:
        return revision
    message = f"its earlier version cannot be read, so the two were not compared: {cause}"
    change = Change("not-compared", "wording", revision.new.place, message)
    return replace(revision, changes=[change])

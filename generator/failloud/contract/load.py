"""Finding contract files, and handing each to the reader of its format."""

from collections.abc import Iterable
from pathlib import Path

from failloud.contract.formats.avro import read_avro
from failloud.contract.formats.dcs import read_dcs
from failloud.contract.formats.json import parse_json
from failloud.contract.formats.odcs import read_odcs
from failloud.contract.model import Contract
from failloud.contract.native import read_native
from failloud.core.errors import InputError, Place
from failloud.core.words import closest, series
from failloud.disk.files import Folder
from failloud.document import Node, parse

_SUFFIXES = (".yml", ".yaml", ".json", ".avsc")
_MAIN_NATIVE_KEYS = ("dataset", "fields", "semantics")
_NATIVE_KEYS = (*_MAIN_NATIVE_KEYS, "unique", "owner", "source", "model", "checks", "row_count")


def find_contracts(folder: Folder, paths: Iterable[str]) -> list[str]:
    files = (file for path in paths for file in folder.walk(path, follow_links=True))
    return sorted({file for file in files if file.lower().endswith(_SUFFIXES)})


def read_contracts(folder: Folder, path: str) -> list[Contract]:
    """One contract for each relation that the file describes."""
    is_json = path.lower().endswith((".json", ".avsc"))
    text = folder.read(path)
    root = parse_json(text, path) if is_json else parse(text, path)
    keys = root.value if isinstance(root.value, dict) else {}
    if "dataContractSpecification" in keys:
        return read_dcs(root, folder)
    if "apiVersion" in keys or "kind" in keys:
        return read_odcs(root)
    if path.lower().endswith(".avsc") or _is_avro(root):
        return read_avro(root)
    if list(keys) == ["definitions"]:
        return []  # It serves the `$ref`s of a contract beside it.
    # A misspelt key is for the native reader to point out.
    if keys and not any(key in _NATIVE_KEYS or closest(key, _MAIN_NATIVE_KEYS) for key in keys):
        raise root.error(
            "unknown contract format",
            "a native contract has `fields` or `semantics`, ODCS has `apiVersion`, the Data "
            "Contract Specification has `dataContractSpecification`, and Avro is a record",
        )
    return [read_native(root)]


def read_one_contract(file: Path, dataset: str | None) -> Contract:
    """A file's only contract, or the one of that name."""
    folder = Folder(Path.cwd())
    contracts = read_contracts(folder, file.as_posix())
    chosen = [each for each in contracts if dataset in (None, each.dataset)]
    if len(chosen) != 1:
        names = series(each.dataset for each in contracts) or "no relation"
        raise InputError(f"the file describes {names}", Place(file.as_posix()), "name one dataset")
    return chosen[0]


def _is_avro(root: Node) -> bool:
    return any((kind := item.get("type")) and kind.value == "record" for item in root.items())

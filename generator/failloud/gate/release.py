"""A person lets a rejected file through."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path

from failloud.core.errors import InputError
from failloud.disk.files import Folder, os_errors
from failloud.gate.history.state import STATE_FILE, Delivery, locked_state
from failloud.gate.quarantine import move, report_of
from failloud.gate.reading.source import DataFile
from failloud.report.markup import prose


def release_file(
    path: Path,
    state_folder: Path,
    reason: str,
    now: datetime,
    *,
    to: Path | None,
    starts_baseline: bool,
) -> Path:
    """Record the release, and then move the file back. Running it again finishes the move."""
    file = DataFile(path)
    if not reason.strip():
        raise InputError("a release needs a reason")
    if not (state_folder / STATE_FILE).is_file():
        raise InputError(f"{state_folder} holds no state", help="pass the gate's own --state")
    with os_errors("release", path.as_posix()):
        digest, here, report = file.digest(), str(path.resolve()), report_of(path)
        with locked_state(state_folder) as state:
            delivery = _delivery(state.with_digest(digest), file)
            target = to / delivery.name if to else Path(delivery.origin)
            must_move = bool(to or report.is_file()) and str(target.resolve()) != here
            if must_move and target.exists():
                raise InputError(f"{target} exists", help="name another folder with --to")
            if starts_baseline and not delivery.profile and not delivery.scores:
                cause = "nothing was measured of this file, so it cannot be a baseline"
                raise InputError(cause, file.at(), "release it without --new-baseline")
            state.record(
                replace(
                    delivery,
                    verdict="released",
                    starts_baseline=starts_baseline or delivery.starts_baseline,
                    reason=reason,
                    released_at=now.isoformat(),
                )
            )
        if report.is_file():
            folder = Folder(report.parent)
            as_baseline = ", as the new baseline" if starts_baseline else ""
            note = f"\n## Released\n\nAt {now:%Y-%m-%d %H:%M} UTC{as_baseline}: {prose(reason)}\n"
            folder.apply({report.name: folder.read(report.name) + note})
        if must_move:
            target.parent.mkdir(parents=True, exist_ok=True)
            move(path, target)
    return target if must_move else path


def _delivery(copies: list[Delivery], file: DataFile) -> Delivery:
    stopped = [each for each in reversed(copies) if each.verdict != "accepted"]
    if not stopped:
        cause = "the gate has rejected no file with this content"
        help = "if you mended the file, or the gate ran without --state, gate it again"
        raise InputError(cause, file.at(), help)
    return next((each for each in stopped if each.name == file.path.name), stopped[0])

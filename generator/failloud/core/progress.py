"""One line on a terminal that says what a long command is doing, and is gone when it ends.

Any layer may name its work with `step` or `counted`. Outside `shown`, they do nothing.
"""

import os
import re
import sys
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TextIO, TypeVar

import click

T = TypeVar("T")

_DELAY_SECONDS = 0.5
_REDRAW_SECONDS = 0.1
# Control characters, and any that may be two columns wide: a line that wraps cannot be erased.
_UNSAFE = re.compile("[^ -~\xa0-\u052f]")


@dataclass(eq=False)
class _Step:
    title: str
    total: int = 0
    done: int = 0


_steps: ContextVar[list[_Step]] = ContextVar("steps")
"""The work under way, outermost first."""


@contextmanager
def step(title: str, total: int = 0) -> Iterator[_Step]:
    steps, current = _steps.get([]), _Step(title, total)
    steps.append(current)
    try:
        yield current
    finally:
        steps.remove(current)


def counted(items: Collection[T], title: str = "") -> Iterator[T]:
    with step(title, len(items)) as current:
        for item in items:
            yield item
            current.done += 1


@contextmanager
def shown(title: str) -> Iterator[None]:
    """Show the steps of the work inside, which must print nothing itself."""
    if not _is_watched():
        yield
        return
    steps, finished = [_Step(title)], threading.Event()
    # A thread, so that the line moves during one long query too.
    painter = threading.Thread(target=_paint, args=(sys.stderr, steps, finished), daemon=True)
    painter.start()
    token = _steps.set(steps)
    try:
        yield
    finally:
        _steps.reset(token)
        finished.set()
        painter.join()


def _is_watched() -> bool:
    # Some CI services give a job a terminal, and keep all that is drawn on it.
    is_logged = os.environ.get("CI") or os.environ.get("TERM") == "dumb"
    return not is_logged and sys.stderr is not None and sys.stderr.isatty()


def _paint(terminal: TextIO, steps: list[_Step], finished: threading.Event) -> None:
    started = time.monotonic()
    if finished.wait(_DELAY_SECONDS):
        return
    with suppress(OSError):  # the terminal may close before the work ends
        while not finished.is_set():
            _draw(terminal, _describe(steps.copy(), time.monotonic() - started))
            finished.wait(_REDRAW_SECONDS)
        _draw(terminal, "")


def _describe(steps: list[_Step], seconds: float) -> str:
    line = ": ".join(each.title for each in steps if each.title)
    if counting := next((each for each in reversed(steps) if each.total > 1), None):
        # Left to draw itself, the bar would show at once, and stay.
        bar = click.progressbar(
            length=counting.total, label=line, width=20, show_pos=True, show_eta=False, hidden=True
        )
        bar.update(counting.done)
        line = bar.format_progress_line()
    return f"{line}  {seconds:.0f}s"


def _draw(terminal: TextIO, line: str) -> None:
    width = (os.get_terminal_size(terminal.fileno()).columns or 80) - 1
    # With the cursor at the start, the `^C` that a terminal echoes is erased too.
    terminal.write(f"\r{_UNSAFE.sub('?', line)[:width]:{width}}\r")
    terminal.flush()

"""Where something stands in a user's files, and the error for input that cannot be used."""

from dataclasses import dataclass


@dataclass(frozen=True, order=True, slots=True)
class Place:
    path: str
    line: int = 1

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class InputError(Exception):
    """The job cannot be done until the user changes something. Commands exit with 2."""

    def __init__(self, cause: str, place: Place | None = None, help: str = "") -> None:
        super().__init__(f"{place}: {cause}" if place else cause)
        self.cause = cause
        self.place = place
        self.help = help
        if help:
            self.add_note(help)


class Mistake(InputError):
    """A contract could be read, and says something wrong. `lint` lists these, and goes on."""

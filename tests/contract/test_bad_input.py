"""A contract that cannot be used: exit 2, with file, line and cause, and nothing written."""

import pytest

from failloud.disk.files import MAX_FILE_BYTES
from failloud.document.parser import MAX_ALIASES, MAX_DEPTH

GOOD = "fields: {id: {required: true}}\n"
LAUGHS = "x-0: &a0 [a, a, a, a, a, a, a, a]\n" + "".join(
    f"x-{n}: &a{n} [{f'*a{n - 1}, ' * 8}]\n" for n in range(1, 12)
)


def constraint(text, type_="string"):
    """A contract with `text` on line 5."""
    return f"fields:\n  v:\n    type: {type_}\n    constraints:\n      {text}\n"


BAD = {
    "broken YAML": ("fields:\n  v: {required: true\n  w: {}\n", 3, "invalid YAML"),
    "a tab": ("fields:\n\tv: {}\n", 2, "not tabs"),
    "a no-break space": ("dataset:\xa0orders\n" + GOOD, 2, "line 1 holds a no-break space"),
    "a control character": (GOOD + "owner: \x01\n", 2, "invalid YAML"),
    "not UTF-8": (GOOD.encode() + b"owner: Zo\xeb\n", 2, "UTF-8"),
    "empty": ("", 1, "checks nothing"),
    "a list": ("- a\n", 1, "must be a mapping"),
    "two documents": (GOOD + "---\n" + GOOD, 3, "second YAML document"),
    "a repeated key": ("fields:\n  v: {}\n  v: {}\n", 3, "first stands on line 2"),
    "a misspelt key": (constraint("alowed: [S, M]"), 5, "did you mean `allowed_values`"),
    "a misspelt top key": (GOOD + "onwer: me\n", 2, "did you mean `owner`"),
    "a key too far out": ("fields:\n  v:\n    min: 0\n", 3, "under a field's `constraints`"),
    "a key beside its field": ("fields:\n  v:\n  required: true\n", 3, "directly under a field"),
    "no values": (constraint("allowed_values: []"), 5, "empty list"),
    "only a null": (constraint("allowed_values: [null]"), 5, "empty list"),
    "values not in a list": (constraint("allowed_values: a, b"), 5, "must be a list"),
    "a value of another type": (constraint("allowed_values: [1, x]", "int"), 5, "a number"),
    "an unquoted template": (constraint("allowed_values: [{{ a }}]"), 5, "quote"),
    "min above max": (constraint("min: 10\n      max: 9", "int"), 5, "min 10 is above max 9"),
    "lengths out of order": (constraint("min_length: 3\n      max_length: 2"), 5, "is above"),
    "a decimal comma": (constraint("min: 1,5", "decimal"), 5, "a number"),
    "an endless number": (constraint("min: " + "1" * 150, "int"), 5, "a number"),
    "an ambiguous date": (constraint("min: 01/02/2024", "date"), 5, "a date"),
    "a time before all time": (constraint("min: 0001-01-01T00:00+01:00", "timestamp"), 5, "date"),
    "a bound on text": (constraint("min: 1"), 5, "min_length"),
    "a broken pattern": (constraint("pattern: (a"), 5, "not a regular expression"),
    "a lookahead": (constraint("pattern: (?=a)b"), 5, "every engine"),
    "milliseconds": (GOOD + "freshness: 500ms\n", 2, "must be a duration"),
    "an unknown severity": (GOOD + "severity: fatal\n", 2, "`warn`"),
    "tolerating everything": (GOOD + "tolerate: 100%\n", 2, "below 100%"),
    "a channel read as a comment": (GOOD + "owner:\n  slack: #us\n", 3, "quote"),
    "prose against a list": (
        constraint("allowed_values: [a, b]") + "semantics:\n  v: One of a|c.\n",
        7,
        "contradicts",
    ),
    "no relation": (GOOD + "model: order\n", 2, "did you mean `orders`"),
    "two relations": (GOOD + "source: a.b\nmodel: orders\n", 3, "two relations"),
    "a reference to nothing": (constraint("references: nobody.id"), 5, "`nobody`"),
    "too large": (GOOD + "#" * MAX_FILE_BYTES, 1, "limit"),
    "too deep": (GOOD + "meta: " + "[" * MAX_DEPTH * 2, 2, "limit"),
    "too many aliases": (f"x-a: &a a\nx-b: [{'*a, ' * (MAX_ALIASES + 1)}]\n", 2, "limit"),
    "aliases that multiply": (LAUGHS, 1, "limit"),
    "an alias of itself": ("meta: &a [*a]\n", 1, "anchor"),
}


@pytest.mark.parametrize("name", BAD)
def test_is_refused(project, name):
    text, line, cause = BAD[name]
    project.write({"models/orders.sql": "", "models/a.sql": "", "contracts/a.yml": GOOD})
    project.write({"contracts/orders.yml": text if isinstance(text, bytes) else text.encode()})
    before = project.snapshot()

    run = project.failloud("generate")

    assert run.status == 2
    assert f"contracts/orders.yml:{line}: " in run.stderr
    assert cause in run.stderr
    assert project.snapshot() == before

"""Lines added to YAML as people write it."""

import pytest

from failloud.document.edit import with_lines


@pytest.mark.parametrize(
    ("text", "path", "expected"),
    [
        ("a: 1", (), "a: 1\nn: 2\n"),
        ("\ufeffa:\r\n   b: 1\r\n# c\r\n", "a", "\ufeffa:\r\n   b: 1\r\n   n: 2\r\n# c\r\n"),
        ("a:  # none\nc: 1\n", "a", "a:  # none\n  n: 2\nc: 1\n"),
        ("a:\n  b: |\n    x\n\n    y\nc: 1\n", "a", "a:\n  b: |\n    x\n\n    y\n  n: 2\nc: 1\n"),
        ("a:\n  b: [1,\n    2]\n", "a", "a:\n  b: [1,\n    2]\n  n: 2\n"),
        ("a: {b: 1}\n", "a", None),
        ("a: &shared\n  b: 1\nc: *shared\n", "a", None),
    ],
)
def test_an_entry_is_added_or_nothing_is(text, path, expected):
    assert with_lines(text, path, ["n: 2"]) == expected


@pytest.mark.parametrize("margin", ["", "  "])
def test_an_item_is_added(margin):
    text = f"a:\n{margin}- b: 1\n{margin}  c: 1\nd: 1\n"
    assert with_lines(text, "a", ["- x"]) == text.replace("d: 1", f"{margin}- x\nd: 1")

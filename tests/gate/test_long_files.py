"""What the gate does only for a file of many rows."""

import pytest

from failloud.gate.history.profile import SAMPLE_SIZE
from tests.gate.inbox import as_csv

ROWS = 12_000
KEYED = "fields: {id: {type: integer, unique: true}, n: {type: integer}}"


def with_ids(ids):
    return as_csv(([each, 1] for each in ids), "id,n")


@pytest.mark.parametrize("step", [1, -1, 2**40])
def test_a_repeated_key_is_found_among_near_and_far_ids(inbox, step):
    inbox.contract(KEYED)
    ids = [n * step for n in range(ROWS)]
    assert inbox.problems(with_ids([*ids, "", ""])) == []
    [found] = inbox.problems(with_ids([*ids, f"{ids[5]:+}"]))
    assert (found["rule"], found["details"]["lines"]) == ("unique_key", [7, ROWS + 2])


def test_ids_with_the_same_low_bits_are_not_repeats(inbox):
    inbox.contract(KEYED)
    assert inbox.problems(with_ids([*range(ROWS), 2**40, 2**41, -(2**63)])) == []


def test_a_rare_value_is_sampled_beside_a_text_key(inbox):
    inbox.contract("""
        fields:
          id: {type: string, unique: true}
          n: {type: integer, usual: {median: [1, 5]}}
        """)
    rows = ([f"k{n}", "" if n % 1000 else 70] for n in range(2 * SAMPLE_SIZE))
    [found] = inbox.problems(as_csv(rows, "id,n"))
    assert found["rule"] == "usual"
    assert "70" in found["message"]

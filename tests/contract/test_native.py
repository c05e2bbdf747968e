"""Native contracts, read into rules."""

import textwrap

import pytest

from failloud.contract import read_contracts
from failloud.disk.files import Folder
from failloud.rules import Enforcement


@pytest.fixture
def read(tmp_path):
    def read(text, encode=str.encode):
        (tmp_path / "parcels.yml").write_bytes(encode(textwrap.dedent(text).lstrip("\n")))
        [contract] = read_contracts(Folder(tmp_path), "parcels.yml")
        return contract

    return read


def rules(contract):
    return [(rule.kind, *rule.fields, rule.clause.place.line) for rule in contract.rules]


@pytest.mark.parametrize(
    "encode",
    [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")],
    ids=["plain", "windows"],
)
def test_a_contract_of_prose(read, encode):
    contract = read(
        """
        consumers: {silver_model: silver_parcels}
        semantics:
          stage: "Couriers are fond of this field.
                  One of booked|collected|
                  delivered. Ask Ann about it."
          size:
            description: one of S|M|L
        """,
        encode,
    )
    assert rules(contract) == [("one_of", "stage", 4), ("one_of", "size", 7)]
    assert contract.rules[0].values == ("booked", "collected", "delivered")
    assert [target.name for target in contract.targets] == ["parcels", "silver_parcels"]


def test_a_contract_of_fields(read):
    contract = read("""
        dataset: refunds
        owner: {team: billing, slack: "#billing", repository: git/billing, escalation: pager}
        version: 1.10

        fields:
          refund_id: {type: string, required: true, unique: true}
          total:
            type: decimal(12,2)
            required: false
            description: What the customer got back
            constraints:
              min: 0
          method:
            constraints:
              allowed_values: [CARD, NO]
          issued_at: {type: timestamp, timezone: UTC, x-note: ours, meta: {any: thing}}

        change_policy: {breaking_change_notice_days: 30, compatibility: backward}
        """)
    assert rules(contract) == [
        ("required", "refund_id", 6),
        ("unique_key", "refund_id", 6),
        ("min", "total", 12),
        ("one_of", "method", 15),
        ("timezone", "issued_at", 16),
        ("policy", 18),
        ("policy", 18),
    ]
    assert (contract.dataset, contract.version) == ("refunds", "1.10")
    assert str(contract.owner) == "billing, #billing"


@pytest.mark.parametrize(
    "prose",
    [
        "One of a|b|c",
        "ONE OF: a | b | c.",
        "one of\n    a|b\n    |c.",
        ">-\n    One\n    of a|b|\n    c.",
        "|\n    One of a|b|c|a.\n",
    ],
)
def test_spellings_of_one_of(read, prose):
    [rule] = read(f"semantics:\n  v: {prose if ':' not in prose else repr(prose)}\n").rules
    assert rule.values == ("a", "b", "c")


def test_enforcement_passes_down_until_it_is_overridden(read):
    contract = read("""
        severity: warn
        where: a
        fields:
          v:
            tolerate: 0.5 %
            required: true
            unique: {severity: error, where: b, tolerate: 3}
        """)
    assert [rule.enforcement for rule in contract.rules] == [
        Enforcement("warn", "a", "0.5%"),
        Enforcement("error", "(a) and (b)", 3),
    ]


def test_prose_that_repeats_a_list_adds_no_rule(read):
    contract = read(
        "fields: {v: {description: One of b|a., constraints: {allowed_values: [a, b]}}}"
    )
    assert rules(contract) == [("one_of", "v", 1)]


def test_bounds_on_different_rows_need_not_be_in_order(read):
    contract = read("""
        fields:
          total:
            constraints:
              min: {value: 1, where: kind = 'sale'}
              max: {value: -1, where: kind = 'refund'}
        """)
    assert [rule.kind for rule in contract.rules] == ["min", "max"]


def test_anchors_and_merges(read):
    contract = read("fields:\n  a: &id {required: true}\n  b: {<<: *id, unique: true}\n")
    assert [rule.clause.key for rule in contract.rules] == [
        "fields.a.required",
        "fields.b.required",
        "fields.b.unique",
    ]

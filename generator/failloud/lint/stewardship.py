"""Checks that a contract has an owner, contacts, consumers, a version and a change policy."""

from collections.abc import Iterator

from failloud.contract import Contract
from failloud.contract.versions import parse_version
from failloud.report import Finding
from failloud.rules.statements.policy import Policy

# What is missing, and where the native format and the others keep it.
_WANTED = {
    "owner": ("owner", "`owner: {team: …}`", "a team"),
    "channel": ("channel to reach its owner in", "`slack` or `email` under `owner`", "a channel"),
    "escalation": ("escalation path", "`escalation` under `owner`", "an on-call contact"),
    "deprecation-policy": (
        "deprecation policy",
        "`change_policy: {breaking_change_notice_days: 14}`",
        "a `change_policy`",
    ),
    "consumers": ("list of consumers", "`consumers`", "its consumers"),
    "version": ("version", "`version: 1.0.0`", "a version"),
}


def stewardship_findings(contract: Contract) -> Iterator[Finding]:
    if contract.format == "avro":
        return  # it has no place for any of this
    policies = [rule.terms for rule in contract.of(Policy)]
    has = {
        "owner": contract.owner.team,
        "channel": contract.owner.channel,
        "escalation": contract.owner.escalation,
        "deprecation-policy": any("notice_days" in p or "deprecation_days" in p for p in policies),
        "consumers": contract.consumers,
        "version": contract.version,
    }
    for name, (noun, native, other) in _WANTED.items():
        if not has[name]:
            help = f"add {native}" if contract.format == "native" else f"ask its owner for {other}"
            message = f"the contract {contract.dataset} has no {noun}"
            yield Finding(f"missing-{name}", "warning", contract.place, message, help)
    if contract.version and not parse_version(contract.version):
        yield Finding(
            "bad-version",
            "error",
            contract.version_place or contract.place,
            f"`{contract.version}` is not a version that the next one can be compared with",
            "write it as 2, 2.1 or 2.1.0",
        )

"""What `init` did or would do, and what comes next."""

from collections.abc import Iterator

from failloud.core.words import count, series
from failloud.init.draft import Draft
from failloud.init.drafting import Drafts
from failloud.init.plan import SetupPlan

_MOST_LISTED = 30


def summarise(plan: SetupPlan, dry_run: bool) -> Iterator[str]:
    if not plan.changes:
        yield "Nothing to write."
    else:
        yield "Dry run: nothing is written. The plan:" if dry_run else "Done:"
    yield from (f"  {step.purpose}" for step in plan.steps if step.changes)
    yield from _drafts(plan.drafts)
    if remarks := list(_remarks(plan)):
        yield from ("", *remarks)
    yield from ("", "Next steps:")
    for number, (first, *rest) in enumerate(_next_steps(plan, dry_run), 1):
        yield f"  {number}. {first}"
        yield from (f"       {line}" for line in rest)


def _drafts(drafts: Drafts) -> Iterator[str]:
    if not drafts.files:
        return
    is_mapped = any(draft.mapped for draft in drafts.files.values())
    order = (
        "starting with the columns that the audit finds mappings (CASE, IF, DECODE) to read"
        if is_mapped
        else "sources and the most read first, as the audit finds no mapping of their columns"
    )
    yield f"  draft {count(len(drafts.files), 'contract')}, {order}:"
    for path, draft in list(drafts.files.items())[:_MOST_LISTED]:
        yield f"    {path}: {_contents(draft)}"
    if len(drafts.files) > _MOST_LISTED:
        yield f"    and {len(drafts.files) - _MOST_LISTED:,} more"


def _contents(draft: Draft) -> str:
    rules = draft.contract.rules
    from_prose = sum(bool(rule.clause.sentence) for rule in rules)
    prose = f" ({from_prose} from prose, at warn)" if from_prose else ""
    mapped = f"; mappings read {series(draft.mapped, most=3)}" if draft.mapped else ""
    return count(len(rules), "rule") + prose + mapped


def _remarks(plan: SetupPlan) -> Iterator[str]:
    drafts = plan.drafts
    if drafts.existing:
        yield f"Kept the contracts of {count(drafts.existing, 'relation')}."
    if drafts.is_cut_short:
        yield f"Stopped at --limit {plan.options.limit}. For more, raise it or pass --all."
    if drafts.skipped:
        reasons = (f"{number:,} {reason}" for reason, number in drafts.skipped.most_common())
        yield f"Skipped {count(drafts.skipped.total(), 'relation')}: {series(reasons)}."
    if left := sum(draft.untranslated for draft in drafts.files.values()):
        yield f"Left {count(left, 'test')} to dbt, as no rule says the same. The drafts name them."
    for draft in drafts.files.values():
        for place in draft.contradictions:
            yield f"{place}: not copied: the description disagrees with the column's tests or type."
    yield from (f"Could not read {error}" for error in drafts.unreadable)
    if plan.dialect.is_assumed and drafts.files:
        yield f"Read the models as {plan.dialect}."


def _next_steps(plan: SetupPlan, dry_run: bool) -> Iterator[list[str]]:
    if dry_run and plan.changes:
        yield ["Run this again without --dry-run."]
    for step in plan.steps:
        if step.by_hand:
            yield [f"By hand, {step.purpose}:", *step.by_hand]
    if (remote := plan.options.remote) and not remote.revision and plan.steps:
        yield ["Pin the package's `revision` and the hooks' `rev` to a tag or a commit."]
    yield ["Run `dbt deps`, then `failloud learn`, to draft contracts from your sources' data."]
    yield ["Review the drafts: name an owner, and let rules you trust fail, if any only warn."]
    yield ["Run `failloud generate` and `dbt build`."]
    yield ["Run `failloud audit`, to find the fallbacks that would hide a new value."]
    yield ["With pre-commit installed, run `pre-commit install`. Commit the new files."]

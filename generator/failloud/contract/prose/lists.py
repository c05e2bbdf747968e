"""Decides whether a sentence gives all the values of its field. A wrong list is worse than none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from failloud.contract.prose.entries import Entries, find_entries
from failloud.contract.prose.grammar import CONDITION, HEDGE, NoRule, pattern, words
from failloud.contract.prose.items import QUOTED, Run, read_run

_COUNT = r"(?:two|three|four|five|six|seven|eight|nine|ten|\d{1,2})"
_ANNOUNCEMENT = (
    rf"\b(?:one of (?:the following|these|(?:the )?{_COUNT})\b[\w ]{{0,60}}?(?=:|- | - )"
    rf"|{_COUNT} (?:\w{{1,20}} )?(?:values|states|statuses|options)(?=:)"
    r"|one of(?: either)?"
    r"|(?:possible|valid|accepted|acceptable|allowed|allowable|permitted|permissible|supported"
    r"|expected|available|following) (?:values|options|choices|states|statuses|types|codes)"
    r"(?: (?:for|of) (?:this|the) \w{1,30})?(?: \(\w{1,20}\))?(?: (?:are|is))?(?: either)?"
    r"|(?:values|options|choices)(?: (?:are|can be|will be|must be|being)(?: either)?|(?= ?[:=]))"
    r"|enum(?:eration)?(?: of| values)?|(?:^|(?<=values are ))(?:restricted|limited) to)(?!\w)"
)
_LEAD_IN = r" ?[:=\u2013\u2014]? ?(?:- )?"
_ANNOUNCED = pattern(_ANNOUNCEMENT + _LEAD_IN)
_ALTERNATIVES = pattern(
    r"(?:^|[,;:(] ?|[-\u2013\u2014] |^\w{1,30} (?=(?:can|must|will) (?:only )?be either))"
    r"(?:(?:it|which|this|(?:the |this )?(?:value|field|column))(?: |(?='s)))?"
    r"(?:(?:(?:can|may|must|will|should)(?: only| always| either)? (?:be|contain)|is|'s|always)"
    r"(?: always)?(?: set to)?(?: either)?|either)\b" + _LEAD_IN
)
_FIRM = pattern(r"either|\bbe\b|always")
_FLAG = pattern(r"(?:^|[,;:(] ?|^(?:value is|equals|set to|returns) )(?=[01] (?:if|for|when) )")
_WHETHER = pattern(r"^(?:\w{1,12},? ){0,2}whether (?!or not)[\w ]{1,80}? (?=['\"`“])")
_OPENING = pattern(r"^(?:\w{1,12}, )?(?=['\"`“])| - (?=['\"`“])")
_PLURAL = pattern(r"^(?:the )?\w{2,30}s are ")
_ASIDE = pattern(r"(?<= )\((?:one of )?|: ")
_PIPES = pattern(r"^|: |(?<= )\(|[-\u2013\u2014] ")

_CATEGORY = pattern(
    r"\b(?:type|status|state|unit|kind|category|level|mode|tier|direction|frequency|edition|class"
    r"|stage|priority|severity|gender|role|indicator|flag|method|period|granularity|phase"
    r"|platform)\b"
)
_NEGATION = pattern(r"(?:\b(?:not|never|no|neither|cannot|other than|excluding)|n't)\b[\w ]{0,20}$")
_ELSEWHERE = pattern(r"\b(?:by|from|in|with|on|than|least|that (?:is|are|has|have)) $")
_COMPOSITE = pattern(
    r"\b(?:arrays?|json|list of|comma.(?:separated|delimited)|concatenat\w{1,4}|combination"
    r"|composite|surrogate|hash(?:ed)?|one or more|(?:count|number|sum|total) of|format(?:ted)?)\b"
)
_OPEN_ENDED = pattern(
    r"\b(?:(?:others?|more|additional|further|new|custom)(?: \w{1,20})? (?:may|might|can|could|will"
    r"|to be|tbd|are possible|exist|are allowed|are added)"
    r"|not (?:an? )?(?:exhaustive|complete list)"
    r"|non-?exhaustive|(?:can|may|could|might) also (?:be|contain|take|hold)"
    r"(?! null| empty \(null)|also possible"
    r"|free.?(?:text|form)|(?:and|or|among|plus) (?:others|more)(?=[.)]|$)|case.insensitive"
    r"|any ?(?:other|thing else)(?: \w{1,20})? (?:is|are) (?:allowed|accepted|kept|passed))"
)
_AFTERTHOUGHT = pattern(
    r"\W{0,3}(?:etc\b|and so on|for example|for instance|e\.g\.?\W*$)|.{0,2}(?:\.\.|…)"
)
_ENDING = pattern(
    r"[)\]}]|$|;| [-\u2013\u2014] |, (?:the|which|where|with)\b"
    r"|,? (?:depending|based on|according|indicating|representing|describing|denoting|respectively"
    r"|to (?:indicate|differentiate|distinguish|show|denote))\b"
    r"|,? (?:and|but) (?:is )?(?:never|not) null"
    r"|, may ?be null$|,? and (?:indicates|represents)\b| for this \w{1,20}$"
)
_GOES_ON = pattern(
    rf" ?[,|/]|[ .]?(?:{QUOTED})|.{{0,80}}?\b(?:or|if|when|unless|except|otherwise|else|for)\b"
)
_LISTS_SOMETHING = pattern(r"(?:one of|possible|valid|accepted|allowed)\b.{0,200}?(?:[,|]| or )")
_GROUP = pattern(r"(?:either | or )[\w -]{1,40} \(")
_VAGUE = words("blank empty missing more another similar something anything maybe")
_MAX_ATTEMPTS = 8

_EXAMPLES = NoRule("it gives examples, and not every value", is_remark=True)


@dataclass(frozen=True, slots=True)
class Listing:
    values: tuple[str, ...]
    is_announced: bool
    """The sentence says that these are the values, where others only imply it."""


def read_list(sentence: str) -> Listing | NoRule | None:
    entries = find_entries(sentence)
    if entries and (reading := _from_entries(sentence, entries)):
        return reading
    if grouped := _from_groups(sentence):
        return grouped
    why = None
    for reading in _inline_readings(sentence):
        if isinstance(reading, Listing):
            return reading
        why = why or reading
    return why


def is_open_ended(prose: str) -> bool:
    """Somewhere, perhaps sentences after the list, it allows for other values."""
    return bool(_OPEN_ENDED.search(prose))


def rewording(values: Sequence[str]) -> str:
    shown = values if len(values) > 1 else ("a", "b", "c")
    return f"One of {'|'.join(map(_spelled, shown))}."


def _spelled(value: str) -> str:
    return value if value.isidentifier() or value.isdigit() else f"`{value}`"


def _from_entries(sentence: str, entries: Entries) -> Listing | NoRule | None:
    before = sentence[: entries.start]
    cue = _ANNOUNCED.search(before, max(len(before) - 120, 0))
    if HEDGE.search(before):
        return _EXAMPLES
    if not cue and entries.layout != "codes" and not _names_a_category(before, entries):
        return None
    last_gloss = sentence[entries.end :]
    is_open = entries.layout == "codes" and last_gloss.rstrip(")").endswith((", etc", "..", "…"))
    is_definition = before.lower().startswith(("whether", "indicat"))
    is_conditional = not is_definition and CONDITION.search(before)
    is_aside = cue and _is_aside(before[: cue.start()])
    if is_open or is_conditional or is_aside or _COMPOSITE.search(before):
        return None
    if not cue and _is_scale(entries.values):
        return None
    if not entries.is_whole or len(entries.values) < 2:
        return NoRule("some entries of its list name no single value", rewording(entries.values))
    return Listing(entries.values, is_announced=bool(cue))


def _is_scale(values: tuple[str, ...]) -> bool:
    """`1 = worst, 10 = best` names the two ends alone."""
    if len(values) != 2 or not all(value.isdecimal() and len(value) < 9 for value in values):
        return False
    return abs(int(values[0]) - int(values[1])) > 1


def _names_a_category(before: str, entries: Entries) -> bool:
    is_plain = entries.is_whole and not any(" " in value for value in entries.values)
    return is_plain and len(before) < 80 and bool(_CATEGORY.search(before))


def _from_groups(sentence: str) -> Listing | None:
    """`either manual (a, b) or automatic (c, d)`: the values are those in the brackets."""
    if "ither " not in sentence:  # a quick test, for `either` with or without a capital
        return None
    groups = islice(_GROUP.finditer(sentence), _MAX_ATTEMPTS)
    runs = [read_run(sentence, group.end()) for group in groups]
    if len(runs) < 2 or runs[-1].end != len(sentence) - 1 or HEDGE.search(sentence):
        return None
    if not all(_is_group(run, sentence) for run in runs):
        return None
    return Listing(tuple(value for run in runs for value in run.values), is_announced=True)


def _is_group(run: Run, sentence: str) -> bool:
    has_codes = len(run.items) > 1 and any(item.is_code for item in run.items)
    return has_codes and sentence.startswith(")", run.end) and _is_plain(run)


def _inline_readings(sentence: str) -> Iterator[Listing | NoRule | None]:
    """One reading for each place where a list could start, the surest first."""
    for cue in islice(_ANNOUNCED.finditer(sentence), _MAX_ATTEMPTS):
        yield _announced(sentence, cue.start(), cue.end())
    for opening, fits in (
        (_PIPES, _is_piped),
        (_ALTERNATIVES, _is_choice),
        (_FLAG, _is_flag),
        (_WHETHER, _is_quoted_choice),
        (_OPENING, _is_bare_choice),
        (_PLURAL, _is_code_series),
        (_ASIDE, _is_category_aside),
    ):
        for cue in islice(opening.finditer(sentence), _MAX_ATTEMPTS):
            run = read_run(sentence, cue.end())
            before, after = sentence[: cue.end()], sentence[run.end :]
            if len(run.values) < 2 or not fits(run, before, after) or not _is_plain(run):
                continue
            if HEDGE.search(before) or _AFTERTHOUGHT.match(after):
                yield _EXAMPLES
            elif not _is_aside(before) and (opening is _WHETHER or not _has_condition(before)):
                yield Listing(run.values, is_announced=False) if _ends_cleanly(run, after) else None


def _announced(sentence: str, cue: int, start: int) -> Listing | NoRule | None:
    is_bracketed = sentence.startswith(("(", "[", "{"), start)
    run = read_run(sentence, start + 1 if is_bracketed else start)
    before, after = sentence[:cue], sentence[run.end :]
    if HEDGE.search(before) or HEDGE.match(sentence, start) or _AFTERTHOUGHT.match(after):
        return _EXAMPLES
    if _is_aside(before) or (len(run.items) < 2 and not _LISTS_SOMETHING.match(sentence, cue)):
        return None
    if _has_condition(before):
        return NoRule("its list holds only under a condition; give the rule a `where`")
    has_phrases = sum(item.is_phrase for item in run.items) * 2 >= len(run.items)
    is_clear = not has_phrases or "|" in run.separators
    if len(run.values) > 1 and is_clear and _is_plain(run) and _ends_cleanly(run, after):
        return Listing(run.values, is_announced=True)
    return NoRule(
        "it looks like a closed list, but its values are not clear", rewording(run.values)
    )


def _is_aside(before: str) -> bool:
    """What follows is ruled out, or is not the field's whole value."""
    near = before[-40:]
    return bool(_ELSEWHERE.search(near) or _NEGATION.search(near) or _COMPOSITE.search(before))


def _has_condition(before: str) -> bool:
    """A condition that ends in a comma or runs into the list governs it; a definition does not."""
    condition = CONDITION.search(before)
    if not condition:
        return False
    is_set_off = before.rstrip().lower().endswith((":", "(", ",", "-", ", either", ": either"))
    return not is_set_off or (condition.start() == 0 and condition[0].lower() != "whether")


def _is_plain(run: Run) -> bool:
    """Its items are all values, and none describes a kind of value."""
    if set(run.separators) == {"|"}:
        return True
    items = [item for item in run.items if not item.is_null]
    bare = [item for item in items if not item.is_quoted]
    is_mixed = len(bare) < len(items) and any(not item.is_code for item in bare)
    is_vague = any(item.text == "not" or _VAGUE.intersection(item.text.split()) for item in bare)
    return not is_mixed and not is_vague


def _ends_cleanly(run: Run, after: str) -> bool:
    if after.startswith(")") and after[1:].startswith((" or ", ", or ")):
        return False
    if _ENDING.match(after):
        return not (after.startswith((";", ", the")) and _GOES_ON.match(after, 1))
    is_delimited = run.items[-1].is_quoted or run.items[-1].has_gloss
    return is_delimited and not _GOES_ON.match(after)


def _is_piped(run: Run, before: str, after: str) -> bool:
    return set(run.separators) == {"|"}


def _is_choice(run: Run, before: str, after: str) -> bool:
    """`either a or b`, `can be a, b or c`."""
    if any(item.is_phrase for item in run.items) or "and" in run.separators:
        return False
    cue = before[-20:]
    if all(item.is_quoted or item.is_null for item in run.items):
        return bool(_FIRM.search(cue)) or "or" in run.separators
    are_participles = all(item.text.endswith("ed") for item in run.items)
    is_pair_of_verbs = are_participles and len(run.items) == 2 and "either" not in cue.lower()
    is_columns = all(item.text.endswith(("_id", "_at", "_date")) for item in run.items)
    is_series = "or" in run.separators or all(item.is_code for item in run.items)
    return bool(_FIRM.search(cue)) and is_series and not is_pair_of_verbs and not is_columns


def _is_flag(run: Run, before: str, after: str) -> bool:
    """`1 if it failed, 0 otherwise`."""
    return after in ("", ")") and all(
        item.has_gloss and (item.text.isdigit() or item.is_null) for item in run.items
    )


def _is_quoted_choice(run: Run, before: str, after: str) -> bool:
    """`Indicates whether it is 'a' or 'b'`; but `Whether it is 'a' or 'b'` may be a boolean."""
    is_boolean = before.lower().startswith(("whether", "bool", "flag", "true"))
    is_quoted = all(item.is_quoted for item in run.items)
    return is_quoted and not is_boolean and run.separators[-1] == "or" and after.count(" ") < 2


def _is_bare_choice(run: Run, before: str, after: str) -> bool:
    """`'a' or 'b'`, and no more."""
    is_quoted = all(item.is_quoted or item.is_null for item in run.items)
    ends_there = not after or after.startswith(" indicating")
    return is_quoted and run.separators[-1] == "or" and ends_there


def _is_code_series(run: Run, before: str, after: str) -> bool:
    """`Grades are A, B or C`."""
    return not after and len(run.items) > 2 and all(item.is_code for item in run.items)


def _is_category_aside(run: Run, before: str, after: str) -> bool:
    """`Size class (S, M, L)`."""
    if not _CATEGORY.search(before) or len(before) > 100 or ")" in before or "(" in after:
        return False
    follows_category = _CATEGORY.fullmatch(before.removesuffix(" (").rpartition(" ")[2])
    is_early_choice = follows_category and len(before) < 40 and "or" in run.separators
    closing = ")" if before.endswith("(") else ""
    if after != closing and not (is_early_choice and after.startswith(")")):
        return False
    is_choice = "or" in run.separators and not any(item.is_phrase for item in run.items)
    is_codes = all(item.is_code for item in run.items) and "and" not in run.separators
    return (is_choice or is_codes) and not any(item.text.endswith("_id") for item in run.items)

"""Decides whether a sentence gives all the values of its field. A wrong list is worse than none.

    sentence = subject lead-in run ending | subject entries | subject flag
    run      = item (separator item)+
    item     = value gloss? | gloss "(" values ")"

The weaker the lead-in, the more the subject and the run must show that these are values.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from failloud.contract.prose.entries import Entries, find_entries
from failloud.contract.prose.grammar import CONDITION, HEDGE, NoRule, pattern, words
from failloud.contract.prose.hedges import (
    is_composite,
    is_conditional,
    is_hedged,
    is_of_something_else,
    is_scale,
)
from failloud.contract.prose.items import QUOTED, Run, read_flag, read_run
from failloud.contract.prose.lead_ins import ANNOUNCEMENT, LeadIn, lead_ins, subject_of

_ENDING = pattern(
    r"[)\]}](?!,? or )|$|(?:;|, the\b)(?! ?['\"`]|.{0,80}?\b(?:or|if|when|unless|except|otherwise"
    r"|else|for)\b)| [-\u2013\u2014] |, (?:which|where|with)\b"
    r"|,? (?:depending|based on|according|indicating|representing|describing|denoting|respectively"
    r"|to (?:indicate|differentiate|distinguish|show|denote))\b"
    r"|,? (?:and|but) (?:is )?(?:never|not) null"
    r"|, may ?be null$|,? and (?:indicates|represents)\b| for this \w{1,20}$"
)
_GOES_ON = pattern(
    rf" ?[,;|/]|[ .]?(?:{QUOTED})|.{{0,80}}?\b(?:or|if|when|unless|except|otherwise|else|for)\b"
)
_LISTS_SOMETHING = pattern(r"(?:one of|possible|valid|accepted|allowed)\b.{0,200}?(?:[,|]| or )")
_THE_FIELD = pattern(
    r"(?:^|[,;:(\u2013\u2014-] ?)(?:(?:it|which|this|(?:the |this )?(?:values?|field|column)) ?)?$"
)
_WITHIN_A_LIST = pattern(
    r"(?:['\"`”\d)]|[,:(] ?[\w-]{1,30}|(?<!indicates) (?:if|when|for) [^,]{1,50}), $"
)
_NOUN = pattern(r"(?:(?:the|this|each|an?) )?\w{1,30} |(?:classif|categori)\w{3,4} [\w ]{1,40} ")
_OTHER_NOUNS = pattern(r" of (?:the |its )?\w{2,30}[^\Wisu]s \($|^source: $")
_NOTES = words("nullable lowercase uppercase width height lat latitude")
_FIRM = pattern(r"either|\bbe\b|always|\bas\b")
_CLAUSE = pattern(r"\b(?:that|which|who|is|are|was|were|has|have)\b")

_EXAMPLES = NoRule("it gives examples, and not every value", is_remark=True)
_CONDITIONAL = NoRule("its list holds only under a condition; give the rule a `where`")


@dataclass(frozen=True, slots=True)
class Listing:
    values: tuple[str, ...]
    is_announced: bool = False
    """The sentence says that these are the values, where others only imply it."""


def read_list(sentence: str) -> Listing | NoRule | None:
    entries = find_entries(sentence)
    if entries and (reading := _from_entries(sentence, entries)):
        return reading
    why = None
    for kind, start, end in lead_ins(sentence):
        if kind == "announcement":
            reading = _announced(sentence, start, end)
        else:
            reading = _implied(sentence, kind, start, end)
        if isinstance(reading, Listing):
            return reading
        why = why or reading
    flag = read_flag(sentence)
    return Listing(flag) if flag and not is_hedged(sentence) and not is_composite(sentence) else why


def rewording(values: Sequence[str]) -> str:
    shown = values if len(values) > 1 else ("a", "b", "c")
    return f"One of {'|'.join(map(_spelled, shown))}."


def _spelled(value: str) -> str:
    return value if value.isidentifier() or value.isdigit() else f"`{value}`"


def _from_entries(sentence: str, entries: Entries) -> Listing | NoRule | None:
    before = sentence[: entries.start].removesuffix("where ")
    cue = ANNOUNCEMENT.search(before, max(len(before) - 120, 0))
    subject = subject_of(before)
    if is_hedged(before):
        return _EXAMPLES
    if cue and is_of_something_else(before[: cue.start()]):
        return None
    is_definition = subject == "flag" and not CONDITION.match(before.removeprefix("Whether"))
    if entries.is_open or is_composite(before) or (CONDITION.search(before) and not is_definition):
        return None
    if not cue and entries.layout == "codes" and is_scale(entries.values, subject == "quantity"):
        return None
    if not cue and entries.layout != "codes":
        is_plain = entries.is_whole and not any(" " in value for value in entries.values)
        is_telling = entries.layout == "words" or all(map(str.isdigit, entries.values))
        if not is_plain or not (subject == "category" or (is_telling and subject == "unknown")):
            return None
    if not entries.is_whole or len(entries.values) < 2:
        return NoRule("some entries of its list name no single value", rewording(entries.values))
    return Listing(entries.values, is_announced=bool(cue))


def _announced(sentence: str, cue: int, start: int) -> Listing | NoRule | None:
    run = read_run(sentence, start + sentence.startswith(("(", "[", "{"), start))
    before, after = sentence[:cue], sentence[run.end :]
    if is_hedged(before, after) or HEDGE.match(sentence, start):
        return _EXAMPLES
    is_list = len(run.items) > 1 or _LISTS_SOMETHING.match(sentence, cue)
    if not is_list or is_of_something_else(before):
        return None
    if is_conditional(before):
        return _CONDITIONAL
    if run.is_plain and (run.is_piped or not run.is_wordy) and _ends_cleanly(run, after):
        return Listing(run.values, is_announced=True)
    reason = "it looks like a closed list, but its values are not clear"
    return NoRule(reason, rewording(run.values))


def _implied(sentence: str, kind: LeadIn, cue: int, start: int) -> Listing | NoRule | None:
    run = read_run(sentence, start)
    subject, before, after = sentence[:cue], sentence[:start], sentence[run.end :]
    if not run.is_plain:
        return None
    if kind == "verb":
        fits = _completes_verb(run, subject, sentence[cue:start])
    elif kind == "question":
        fits = _answers_question(run, before, after)
    else:
        fits = run.is_piped or (_stands_apart(before, after) and _stands_beside(run, before))
    if not fits:
        return None
    if is_hedged(before, after) or HEDGE.match(sentence, start):
        return _EXAMPLES
    is_bracketed = subject.endswith("(") and after.startswith(")")
    is_governed = kind != "question" and is_conditional(subject if is_bracketed else before)
    if is_governed or is_of_something_else(before) or not _ends_cleanly(run, after):
        return None
    return Listing(run.values)


def _completes_verb(run: Run, subject: str, verb: str) -> bool:
    """`It is either a or b`, `the status can be a, b or c`."""
    is_coded = all(item.is_code for item in run.items if not item.is_null)
    is_one_noun = bool(_NOUN.fullmatch(subject)) and (
        "either" in verb or (is_coded and len(run.items) > 2 and subject.count(" ") == 1)
    )
    is_category = subject_of(subject) == "category" and not _CLAUSE.search(subject)
    if not (_THE_FIELD.search(subject[-30:]) or is_one_noun or is_category):
        return False
    if run.is_glossed_codes:  # but `'No limit' if ...` is a special case of some other value
        return run.is_inverted or not any(" " in value for value in run.values)
    if any(item.is_phrase for item in run.items) or run.names_columns:
        return False
    if "and" in run.separators:
        return is_coded and verb.startswith("are")
    is_firm = bool(_FIRM.search(verb))
    are_verbs = len(run.items) == 2 and all(item.text.endswith("ed") for item in run.items)
    if is_coded:
        return is_firm or run.is_choice or verb.startswith("are")
    return is_firm and run.is_choice and ("either" in verb.lower() or not are_verbs)


def _answers_question(run: Run, before: str, after: str) -> bool:
    """`Indicates whether it is 'a' or 'b'`; but `Whether it is 'a' or 'b'` may be a boolean."""
    is_boolean = before.lower().startswith(("whether", "bool", "flag", "true"))
    return run.is_quoted and run.is_choice and after.count(" ") < 2 and not is_boolean


def _stands_beside(run: Run, before: str) -> bool:
    """After a bracket, a colon or a dash, or alone: `Size class (S, M, L)`."""
    subject, is_bracketed = subject_of(before), before.endswith(("(", "["))
    if {"True", "TRUE"} & {*run.values} and not run.is_choice:
        return False  # a boolean reads as `true`, so every row would fail
    if run.is_yes_or_no:
        return True
    if run.names_columns or ")" in before:
        return False
    if run.is_inverted:  # it may be a series of abbreviations
        is_whole_phrase = subject == "unknown" and not is_bracketed
        are_letters = all(len(value) == 1 for value in run.values)
        return subject == "category" or (is_whole_phrase and (run.is_choice or are_letters))
    if run.is_glossed_codes:
        return not is_scale(run.values, subject == "quantity")
    if run.is_quoted and run.is_choice and not is_bracketed:
        return True
    if subject in ("flag", "quantity") or run.is_wordy:
        return False
    if run.is_quoted:
        return subject == "category" or is_bracketed
    if not before or before.endswith(", "):
        return False
    if subject == "category":
        return not _is_note(run, before) and not (is_bracketed and "and" in run.separators)
    return len(run.items) > 2 and ("/" in run.separators or (run.is_choice and not is_bracketed))


def _is_note(run: Run, before: str) -> bool:
    """`Status (nullable, lowercase)` and `Status of the files (scans, labels)` list no statuses."""
    is_two_words = run.separators == (",",) and "".join(run.values).islower()
    return is_two_words or not _NOTES.isdisjoint(run.values) or bool(_OTHER_NOUNS.search(before))


def _stands_apart(before: str, after: str) -> bool:
    """It ends the sentence, or is in brackets right after its subject, and is in no longer list."""
    if _WITHIN_A_LIST.search(before[-60:]):
        return False
    if not after.rstrip(")]") or after.startswith((" indicating", ", depending", " depending")):
        return True
    noun = before[:-2].rpartition(" ")[2]
    is_closed = before.endswith("(") and after.startswith(")") and "(" not in after
    subject = subject_of(before)
    is_next_to_subject = subject in ("category", "flag") and subject == subject_of(noun)
    return is_closed and len(before) < 40 and is_next_to_subject


def _ends_cleanly(run: Run, after: str) -> bool:
    if run.is_piped and "|" in after:
        return False
    is_delimited = run.items[-1].is_quoted or run.items[-1].has_gloss
    return bool(_ENDING.match(after)) or (is_delimited and not _GOES_ON.match(after))

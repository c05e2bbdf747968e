"""Where in a sentence a list can start, and what the words before it describe."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal

from failloud.contract.prose.grammar import pattern

LeadIn = Literal["announcement", "verb", "question", "mark"]
Subject = Literal["category", "flag", "quantity", "unknown"]

_COUNT = r"(?:two|three|four|five|six|seven|eight|nine|ten|\d{1,2})"
_GAP = r" ?[:=\u2013\u2014]? ?(?:- )?"
ANNOUNCEMENT = pattern(
    rf"\b(?:(?:one|any) of (?:the following|these|(?:the )?{_COUNT})\b[\w ]{{0,60}}?(?=:|- | - )"
    rf"|{_COUNT} (?:\w{{1,20}} )?(?:values|states|statuses|options|types|categories)(?=:)"
    r"|one of(?: the possible values| either)?"
    r"|(?:possible|valid|accepted|acceptable|allowed|allowable|permitted|permissible|supported"
    r"|expected|available|following) (?:values?(?= is| are|:)|values|options|choices|states"
    r"|statuses|types|codes|categories)(?: (?:for|of|in) (?:this|the) \w{1,30})?"
    r"(?: \(\w{1,20}\))?(?: (?:are|is|can be))?(?: either)?"
    r"|(?:values|options|choices)(?: (?:are|can be|will be|must be|being)(?: either)?|(?= ?[:=]))"
    r"|(?:takes?|has|have) (?:on )?(?:the |a )?values?(?: of)?(?= ['\"`\d])"
    r"|enum(?:eration)?(?: of| values)?|(?:^|(?<=values are ))(?:restricted|limited) to)(?!\w)"
    rf"{_GAP}(?:(?:only|currently|possible,|as follows:) )?"
)
_LEAD_INS: dict[LeadIn, str] = {
    "verb": r"(?:\b(?:(?:can|could|may|must|will|should)(?: only| always| either)? (?:be|contain)"
    r"|is|are|always|equals|returns|set to|(?:represented|stored|coded|encoded) as)|'s)"
    rf"(?: always)?(?: set to)?(?: either)?\b{_GAP}|\b(?:as )?either\b{_GAP}",
    "question": r"^(?:\w{1,12},? ){0,2}whether (?!or not)[\w ]{1,80}? (?=['\"`“])",
    "mark": r"^(?:\w{1,12}, )?|(?<!\S)[(\[]|: |[-\u2013\u2014] |, (?=['\"`“\d]|\w (?:if|for) )",
}
_PATTERNS = {"announcement": ANNOUNCEMENT} | {k: pattern(v) for k, v in _LEAD_INS.items()}
_MAX_ATTEMPTS = 8

_CATEGORY = pattern(
    r"\b(?:(?:sub)?type|status|state|unit|kind|(?:sub)?category|level|mode|tier|direction|frequency"
    r"|edition|class|classification|stage|priority|severity|gender|sex|role|indicator|method|period"
    r"|granularity|grain|phase|platform|format|source|channel|side|outcome|result|environment|scope"
    r"|segment|bucket|band|grade|rating|size|interval|cadence|action|reason|visibility|season|term)\b"
)
_QUANTITY = pattern(
    r"\b(?:\w{0,30}_)?(?:ids?|key|(?:user)?names?|number|count|amount|total|sum|price|cost|revenue|date|time"
    r"|timestamp|address|url|text|description|columns?|fields|fee|score|rate|ratio|percent(?:age)?)\b"
)
_FLAG = pattern(r"\b(?:whether|flag|bool(?:ean)?|true|(?:indicat\w{1,4}|identifies) if)\b")
_DATA_TYPE = pattern(r"^(?:str|string|int|integer|varchar|text|number), ")
_END_OF_HEAD = pattern(r" (?:of|for|in|on|at|to|by|from|with|that|which|when|where|if)\b|[,:;(]")


def lead_ins(sentence: str) -> Iterator[tuple[LeadIn, int, int]]:
    """The kind, start and end of each, the surest first."""
    for kind in ("announcement", *_LEAD_INS):
        for found in islice(_PATTERNS[kind].finditer(sentence), _MAX_ATTEMPTS):
            yield kind, found.start(), found.end()


def subject_of(before: str) -> Subject:
    """Its head noun decides: `the type of the fee` is a category, `the date of the stage` not."""
    text = _DATA_TYPE.sub("", before).rstrip(" ,:([-\u2013\u2014")
    head = _END_OF_HEAD.split(text, maxsplit=1)[0].removesuffix(" code")
    if _FLAG.search(text):
        return "flag"
    if _QUANTITY.search(head) and not _CATEGORY.fullmatch(head.rpartition(" ")[2]):
        return "quantity"
    is_category = _CATEGORY.search(head) or _CATEGORY.fullmatch(text.rpartition(" ")[2])
    return "category" if is_category and len(text) <= 100 else "unknown"

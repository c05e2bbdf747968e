"""Cuts prose into sentences, and finds the line of each."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from failloud.contract.prose.entries import find_entries
from failloud.contract.prose.grammar import pattern
from failloud.core.errors import Place
from failloud.document import Node
from failloud.rules import Clause

_PARAGRAPH = pattern(r"\n[ \t\r]*\n")
_STOP = pattern(r"[.!?][\"”*]{0,2} |\n")
_ABBREVIATION = pattern(
    r"(?:\b(?:e\.g|(?-i:z\.? ?B|z|p)|ej|bijv|i\.e|eg|ie|ex|vs|approx|incl|u\.s|mrs?|ms|dr)|\.\.)\.$"
)


def sentences(node: Node) -> Iterator[Clause]:
    # Folding changes white space alone, so the other characters can be counted off.
    line_ends = list(accumulate(len("".join(line.split())) for line in node.source))[:-1]
    before = 0
    for sentence in _split(node.text()):
        line = node.line + bisect_right(line_ends, before)
        yield Clause(Place(node.path, line), node.key, sentence)
        before += len(sentence) - sentence.count(" ")


def _split(text: str) -> Iterator[str]:
    paragraphs = _PARAGRAPH.split(text) if "\n" in text else [text]
    text = "\n".join(filter(None, (" ".join(paragraph.split()) for paragraph in paragraphs)))
    if not _STOP.search(text):
        if text:
            yield text
        return
    flat = text.replace("\n", " ")
    # A run of bullets, codes or table rows stays whole, whatever full stops its glosses hold.
    entries = find_entries(flat)
    start = 0
    for stop in _STOP.finditer(text):
        end = stop.end() - 1
        is_in_list = entries and entries.start <= end < entries.end
        if is_in_list or text[end - 1] == ":" or _ABBREVIATION.search(text, max(end - 8, 0), end):
            continue
        yield flat[start:end]
        start = stop.end()
    yield flat[start:]

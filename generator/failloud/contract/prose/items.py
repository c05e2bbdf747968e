"""Reads a run of values, such as `a (a gloss), 'b c' or null`, from a point in a sentence."""

from dataclasses import dataclass

from failloud.contract.prose.grammar import pattern, words

QUOTED = r"`[^`]{1,100}`|\"[^\"]{1,100}\"|'[^']{1,100}'|“[^”]{1,100}”|\u2018[^\u2019]{1,100}\u2019"
NULLS = words("null nulls")

# Words that join a sentence together, and so end a value that has no quotes.
_JOINERS = words("""
    a an the this that these those it its their they is are was were be been being has have had
    will would can may must should of to in on at by for from with as if when where which whether
    depending based according indicating representing describing denoting meaning means
    indicates because or and nor but not either etc others respectively otherwise only than so see
    per""")
_AND_SO_ON = words("etc others")
_QUOTED = pattern(rf"({QUOTED})(?!\w)")
_WORD = pattern(r"[-+<>]?\w(?:[\w+%/&-]|[.:](?=\w))*")
_GLOSS = pattern(r" ?\((?:[^()]|\([^()]{0,200}\)){1,500}\)")
_WORDY_GLOSS = pattern(
    r" (?:(?:for|if|when|means|meaning|indicates|indicating) [^,;|()]{1,200}?"
    r"(?=[,;)]|$| (?:or|and|otherwise|else) [\d'\"`])|otherwise\b)"
)
_SEPARATOR = pattern(
    r"[,;]? (?:otherwise|else) (?=['\"`])| ?\| ?|(?: ?,)? (?:or|and) | ?[,;] ?| ?/ ?"
)
_LABEL = pattern(r"(?:(?:(?!(?:is|are|be) )\w[\w'-]{0,30} ){0,4}\w[\w'-]{0,30}|\"[^\"]{1,40}\") \(")
_NO_SLASH_LIST = pattern(
    r"^n/a$|^and/or$|\b(?:yy|yyyy|dd|province)\b|\w\w/(?-i:[hs])$|^/|//|/$"
    r"|^(?:application/[\w+.-]+|text/(?:plain|html|csv)|image/(?:png|jpeg))$"  # a media type
)
_VAGUE = words("blank empty missing more another similar something anything maybe")
_YES_AND_NO = {frozenset(pair.split("/")) for pair in words("1/0 y/n t/f yes/no true/false")}
_BIT = r"(?<![\w.-])['\"`]?(1|0|(?-i:[YN])|(?<=['\"`])(?:yes|no))['\"`]?(?![\w.%-])"
_FLAG = pattern(
    rf"(?:^|[,:(-] ?|\b(?:is|be|to|of|then|equals|returns)(?: a)? ){_BIT}"
    r"(?: (?:if|when) (?:(?![,;] (?:or |and )?(?:-?\d+|'\w+') (?:if|when) ).){1,200}?)?"
    r"[,;]? (?:and |or )?"
    rf"(?:(?:otherwise|else),? (?:[a-z' ]{{1,20}} )?{_BIT}|{_BIT} (?:otherwise|if not))\)?$"
)
_AFTER_INNER_COMMA = pattern(r" (?:or |and )?(?=['\"`“])")
_IDIOM = pattern(r"(?:in (?:progress|transit|review|stock)|on hold|not started|to do)(?![\w-])")
_MAX_WORDS = 4


@dataclass(frozen=True, slots=True)
class Item:
    text: str
    is_quoted: bool
    has_gloss: bool = False

    @property
    def is_null(self) -> bool:
        return self.text.lower() in NULLS

    @property
    def is_code(self) -> bool:
        """It could not be taken for an ordinary word."""
        return (
            self.is_quoted
            or self.text.isupper()
            or self.text.lstrip("-").isdigit()
            or "_" in self.text
        )

    @property
    def is_phrase(self) -> bool:
        is_one_term = self.is_quoted or " " not in self.text or _IDIOM.fullmatch(self.text)
        return not is_one_term and not self.text.split()[-1][0].isupper()


@dataclass(frozen=True, slots=True)
class Run:
    items: tuple[Item, ...]
    separators: tuple[str, ...]
    end: int
    is_inverted: bool = False
    """The values stood in brackets, after their glosses."""

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(item.text for item in self.items if not item.is_null)

    @property
    def is_plain(self) -> bool:
        """It has several items, which are all values, and none describes a kind of value."""
        bare = [item for item in self.items if not item.is_quoted and not item.is_null]
        is_mixed = len(bare) < len(self.values) and any(not item.is_code for item in bare)
        is_vague = any(item.text == "not" or _VAGUE & {*item.text.split()} for item in bare)
        return len(self.values) > 1 and (self.is_piped or not (is_mixed or is_vague))

    @property
    def is_wordy(self) -> bool:
        return sum(item.is_phrase for item in self.items) * 2 >= len(self.items)

    @property
    def is_choice(self) -> bool:
        return "or" in self.separators

    @property
    def is_piped(self) -> bool:
        return set(self.separators) == {"|"}

    @property
    def is_quoted(self) -> bool:
        return all(item.is_quoted or item.is_null for item in self.items)

    @property
    def is_glossed_codes(self) -> bool:
        codes = [item for item in self.items if not item.is_null]
        return all(item.has_gloss and item.is_code for item in codes) and not self.names_columns

    @property
    def is_yes_or_no(self) -> bool:
        """A boolean reads as `true`, so `(True/False)` would fail every row of one."""
        is_pair = frozenset(value.lower() for value in self.values) in _YES_AND_NO
        return is_pair and (self.is_quoted or not {"True", "TRUE"} & {*self.values})

    @property
    def names_columns(self) -> bool:
        return any(
            value.endswith(("_id", "_at", "_date", "_key", "_address")) for value in self.values
        )


def read_run(text: str, start: int) -> Run:
    run = _read_inverted(text, start) or _read_items(text, start)
    if len(run.items) != 1 or run.items[0].is_quoted:
        return run
    # A slash separates only where nothing else does: `n/a` is one value.
    parts = run.items[0].text.split("/")
    if len(parts) < 2 or _NO_SLASH_LIST.search(run.items[0].text):
        return run
    return Run(tuple(Item(part, False) for part in parts), ("/",) * (len(parts) - 1), run.end)


def read_flag(sentence: str) -> tuple[str, ...]:
    """`1 if it is late, or lost, and 0 otherwise`: the condition may hold anything."""
    found = _FLAG.search(sentence, max(len(sentence) - 300, 0))
    values = tuple(filter(None, found.groups())) if found else ()
    return values if frozenset(value.lower() for value in values) in _YES_AND_NO else ()


def _read_inverted(text: str, start: int) -> Run | None:
    """`by air (A) or by sea (S)`, `manual (by_hand, by_phone) or automatic (by_api, by_job)`."""
    labels: list[str] = []
    groups: list[Run] = []
    mark = ","
    while label := _LABEL.match(text, start):
        group = _read_items(text, label.end())
        if not group.items or not text.startswith(")", group.end):
            return None
        labels.append(label[0][:-2])
        groups.append(group)
        if not (separator := _SEPARATOR.match(text, group.end + 1)):
            break
        start, mark = separator.end(), separator[0].strip(" ,") or ","
    items = [item for group in groups for item in group.items]
    if len(groups) < 2 or text.startswith((",", " or ", " and "), groups[-1].end + 1):
        return None
    if all(" " not in x and Item(x, x[0] == '"').is_code for x in labels):
        return None
    is_pairs = len(items) == len(groups)
    are_codes = all(item.is_code for item in items) if is_pairs else min(map(_codes_in, groups))
    are_names = all(label[0] == '"' for label in labels) and any(map(_codes_in, groups))
    is_distinct = len({item.text for item in items}) == len(items)
    if not (are_codes or are_names) or not is_distinct or any(item.is_phrase for item in items):
        return None
    codes = tuple(Item(item.text, is_quoted=True, has_gloss=True) for item in items)
    return Run(codes, (mark,) * (len(codes) - 1), groups[-1].end + 1, is_inverted=True)


def _codes_in(run: Run) -> int:
    return sum(item.is_code for item in run.items)


def _read_items(text: str, start: int) -> Run:
    items: list[Item] = []
    separators: list[str] = []
    end = position = start
    while found := _item(text, position):
        item, end = found
        items.append(item)
        separator = _SEPARATOR.match(text, end)
        if not separator and item.is_quoted and text[end - 2] == ",":  # as in `"a," "b"`
            separator = _AFTER_INNER_COMMA.match(text, end)
        if not separator:
            break
        mark = separator[0].strip(" ,").lower() or ","
        if separators and _ends_run(mark, separators):
            break
        separators.append(mark)
        position = separator.end()
    return Run(tuple(items), tuple(separators[: max(len(items) - 1, 0)]), end)


def _ends_run(mark: str, separators: list[str]) -> bool:
    """A run keeps to the separator that it began with, and no comma follows its `or`."""
    first, last = separators[0], separators[-1]
    if "|" in (first, mark) or mark == ";":
        return mark != first
    return mark == "," and last in ("or", "and")


def unquoted(text: str) -> str:
    while _QUOTED.fullmatch(text):
        text = text[1:-1]
    return text


def is_name(text: str) -> bool:
    """Without quotes, it can still pass for a value."""
    parts = text.split()
    if len(parts) == 1:
        return bool(_WORD.fullmatch(text)) and text.lower() not in _AND_SO_ON
    return 0 < len(parts) <= _MAX_WORDS and _JOINERS.isdisjoint(text.lower().split())


def _item(text: str, start: int) -> tuple[Item, int] | None:
    if quoted := _QUOTED.match(text, start):
        value, end = unquoted(quoted[1]), quoted.end()
        if value.endswith(",") or (value.endswith(".") and end == len(text)):
            value = value[:-1] or value
    else:
        end = _bare_end(text, start)
        value = text[start:end]
    if not value:
        return None
    gloss = _GLOSS.match(text, end)
    if not gloss and (
        quoted
        or len(value) == 1
        or value.lstrip("-").isdigit()
        or value.lower() in ("null", "true", "false")
    ):
        gloss = _WORDY_GLOSS.match(text, end)
    is_default = text.endswith(("otherwise ", "else "), 0, start)
    return Item(value, bool(quoted), bool(gloss) or is_default), gloss.end() if gloss else end


def _bare_end(text: str, start: int) -> int:
    if idiom := _IDIOM.match(text, start):
        return idiom.end()
    end = position = start
    for _ in range(_MAX_WORDS):
        word = _WORD.match(text, position)
        if not word:
            break
        if word[0].lower() in _JOINERS and not (
            word[0].isupper() and word[0] != "OR" and end > start
        ):
            if end == start and _is_value_after_all(word[0], text, word.end()):
                end = word.end()
            break
        end, position = word.end(), word.end() + 1
        if text[end:position] != " ":
            break
    return end


def _is_value_after_all(joiner: str, text: str, end: int) -> bool:
    """In capitals, or alone between separators, even `a` or `on` is a value."""
    if joiner in _AND_SO_ON:
        return False
    stands_alone = end == len(text) or text[end] == ")" or _SEPARATOR.match(text, end)
    return joiner.isupper() or bool(stands_alone)

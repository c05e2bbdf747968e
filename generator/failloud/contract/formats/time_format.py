"""ODCS's `format` of a date or a time, which is a pattern of Java's DateTimeFormatter."""

import re

_ISO = re.compile(r"(?i)([yu]{4}-MM-dd('T'|[T ])?)?(HH:mm(:ss\W*S*\W*)?)? ?'?[XZ]*'?")
_TOKEN = re.compile(r"'[^']+'|([A-Za-z])\1*|.")
_LETTERS = {
    "%Y": "yyyy uuuu YYYY",
    "%y": "yy uu YY",
    "%m": "M MM",
    "%b": "MMM",
    "%B": "MMMM",
    "%d": "d dd DD",  # people write DD for the day of the month
    "%j": "DDD",
    "%a": "E EEE",
    "%A": "EEEE",
    "%H": "H HH",
    "%I": "h hh",
    "%M": "m mm",
    "%S": "s ss",
    "%f": "SSS SSSSSS",
    "%p": "a",
    "%z": "Z XX XXX xx xxx",
    "T": "T",
}
_DIRECTIVES = {each: code for code, letters in _LETTERS.items() for each in letters.split()}


def strptime_format(pattern: str) -> str | None:
    """None for ISO, which is read anyway, and for a pattern that strptime cannot say."""
    if "h" not in pattern.lower() and "d" in pattern.lower():
        pattern = pattern.replace("m", "M")  # as in dd/mm/yyyy, where minutes make no sense
    parts = []
    for token in _TOKEN.finditer(pattern):
        if token[0] in "[]'" or (token[1] and token[0] not in _DIRECTIVES):
            return None
        parts.append(_DIRECTIVES[token[0]] if token[1] else token[0].strip("'").replace("%", "%%"))
    codes = [part for part in parts if part in _LETTERS]
    is_sound = codes and len(set(codes)) == len(codes)
    return "".join(parts) if is_sound and not _ISO.fullmatch(pattern) else None

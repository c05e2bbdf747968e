"""The regular expressions that mean the same in RE2, PostgreSQL, Java and Python."""

import re
import warnings

_MAX_LENGTH = 2_000
_MAX_REPEAT = 255  # PostgreSQL's limit
_ESCAPE = r"\\[dDwWsStnr\W_]"
_TOKEN = re.compile(
    rf"""(?P<portable>
          {_ESCAPE}
        | \[\^?(?:{_ESCAPE}|&(?!&)|[^\\\[\]&])+\]
        | \(\?:
        | \((?!\?)
        | (?:[*+?]|\{{(?P<least>\d+)(?:,(?P<most>\d*))?\}})(?!\+)
        | [^\\\[({{*+?]
    ) | \\.|\(\?..?|\[[^\]]*\]|..?""",
    re.VERBOSE | re.DOTALL,
)


def unportable(pattern: str) -> str | None:
    """Why the pattern cannot be used, if it cannot."""
    if len(pattern) > _MAX_LENGTH:
        return f"it is over the limit of {_MAX_LENGTH:,} characters"
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        return f"it is not a regular expression ({error})"
    for token in _TOKEN.finditer(pattern):
        if not token["portable"]:
            return f"`{token[0]}` does not mean the same on every engine"
        if int(token["most"] or token["least"] or 0) > _MAX_REPEAT:
            return f"`{token[0]}` repeats more than {_MAX_REPEAT} times"
    return None

"""What a column's name suggests. The data must agree before any of it becomes a rule."""

import re

from failloud.rules.guards.unit import canonical_unit

_IDENTIFIER = {*"id ids uuid guid key pk fk sk hash number nr ref sku isbn".split()}
_CALENDAR = {*"year quarter month week weekday day hour minute second".split()}
_POSITION = {*"zip postcode lat lon lng latitude longitude version index rank seq line".split()}
_CONTACT = {*"phone telephone mobile fax ssn".split()}
_QUANTITY = {
    *"""amount total subtotal sum price cost fee tax revenue sales profit balance salary income
    spend value count quantity qty volume weight distance duration population views""".split()
}
_CATEGORY = {
    *"""status state stage phase type kind category class tier level plan method mode channel source
    medium platform device reason result outcome priority severity segment group currency country
    region market language locale unit size colour color brand department role flag code action
    event activity grade carrier""".split()
}
_OF_PEOPLE_TOO = {*"source group class role unit code flag".split()}
_LABEL = _CALENDAR | _POSITION | _CONTACT | (_CATEGORY - {"size", "level"})
_ALWAYS_PERSONAL = re.compile(
    r"""(^|_)(e_?mail|(tele)?phone|mobile|fax|ssn|passport|iban|password|token|secret|surname
    |(first|last|middle|full|given|family|nick|user|display)_?name|maiden|address|addr|street
    |zip(code)?|post(al)?_?code|dob|birth(date|day|place|year)?|ip|lat(itude)?|lon(gitude)?|lng|gender|race|ethnicity
    |religion|(national|tax|card|account|licen[cs]e|security)_?(id|no|number))(_|$)""",
    re.VERBOSE,
)
_PEOPLE = {
    *"""customer client user person patient employee member contact owner author manager agent rep
    driver doctor physician student guest buyer seller sender recipient assignee holder
    nurse cashier clerk salesperson teacher reviewer approver supervisor login handle""".split()
}
_RANGES = (("min", "max"), ("low", "high"), ("start", "end"), ("first", "last"), ("from", "to"))
_TIMES = "loaded ingested synced inserted event created ordered occurred start timestamp ts".split()
_NO_ARRIVAL = re.compile(r"birth|dob|due|expir|until|to$|deleted|death")


def words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()) or [""]


def is_identifier(name: str) -> bool:
    return words(name)[-1] in _IDENTIFIER or words(name)[0] == "id" or words(name)[1:] == ["no"]


def is_label(name: str) -> bool:
    """A number that names or places something, so that its size means nothing."""
    return is_identifier(name) or (words(name)[-1] in _LABEL and "per" not in words(name))


def is_calendar(name: str) -> bool:
    """Its values come and go with the date."""
    return words(name)[-1] in _CALENDAR


def is_category(name: str) -> bool:
    parts = words(name)
    return parts[-1] in _CATEGORY or (parts[-1] == "name" and not _CATEGORY.isdisjoint(parts))


def is_impersonal(name: str) -> bool:
    """A category whose values are not people, as a `source` or a `role` may be."""
    return is_category(name) and words(name)[-1] not in _OF_PEOPLE_TOO


def is_quantity(name: str) -> bool:
    return not is_label(name) and bool(_QUANTITY.intersection(words(name)) or unit_of(name))


def is_personal(name: str, is_text: bool) -> bool:
    parts = words(name)
    if parts[-1] in ("type", "status", "flag", "count") or parts[0] in ("is", "has"):
        return False
    is_of_person = parts[-1] in _PEOPLE or (parts[-1] == "name" and not _PEOPLE.isdisjoint(parts))
    is_name = is_of_person or parts in (["name"], ["first"], ["last"]) or parts[-1] == "by"
    return bool(_ALWAYS_PERSONAL.search("_".join(parts))) or (is_text and is_name)


def key_rank(name: str, table: str) -> int:
    """Lowest for the likeliest key of the table."""
    return 0 if words(name) == ["id"] else 1 if words(name)[0] in table.lower() else 2


def time_rank(name: str) -> int | None:
    """Lowest for the column likeliest to date a row. None for one that surely does not."""
    parts = words(name)
    if any(map(_NO_ARRIVAL.match, parts)):
        return None
    return next((n for n, word in enumerate(_TIMES) if word in parts), len(_TIMES))


def bound_a_range(lower: str, upper: str) -> bool:
    """As `min_price` and `max_price` do."""
    return words(lower) != words(upper) and any(
        [high if word == low else word for word in words(lower)] == words(upper)
        for low, high in _RANGES
    )


def unit_of(name: str) -> str | None:
    """`delay_days` is a number of days, and `order_day` is not."""
    *rest, last = words(name)
    is_ambiguous = len(last) < 2 or last in (*_CALENDAR, "major", "minor", "us", "per")
    return canonical_unit(last) if rest and "per" not in rest and not is_ambiguous else None

"""Times in UTC, without a zone, as the dbt package compares them."""

from datetime import UTC, date, datetime


def moment(given: date | None = None) -> datetime:
    """A date stands for the start of its day, and nothing for now."""
    given = given or datetime.now(UTC)
    if not isinstance(given, datetime):
        return datetime(given.year, given.month, given.day)
    return given.astimezone(UTC).replace(tzinfo=None) if given.tzinfo else given

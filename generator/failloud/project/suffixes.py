"""What dbt takes a file for, by its name."""

JINJA_SUFFIXES = (".j2", ".jinja", ".jinja2")


def stem(path: str) -> str:
    return path.rpartition("/")[2].rsplit(".", 1 + has_jinja_suffix(path))[0]


def suffix(path: str) -> str:
    """`.sql`, of `a.sql`, `a.SQL` and `a.sql.j2`."""
    name = path.lower()
    if name.endswith(JINJA_SUFFIXES):
        name = name.rpartition(".")[0]
    return name[name.rfind(".") :]


def has_jinja_suffix(path: str) -> bool:
    return path.lower().endswith(JINJA_SUFFIXES)


def is_sql(path: str) -> bool:
    return suffix(path) == ".sql"

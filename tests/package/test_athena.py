"""Athena gets Trino's SQL."""

import re

from jinja2 import Environment

from tests.support import CHECKOUT


def test_each_of_trinos_macros_answers_for_athena_with_the_same_arguments():
    class Package:
        def __getattr__(self, name):
            return lambda *arguments: f"{name}({', '.join(arguments)})"

    engines = CHECKOUT / "macros/engines"
    context = {"failloud": Package(), "return": str}
    athena = Environment().from_string((engines / "athena.sql").read_text(), context).module
    macros = re.findall(r"macro trino__(\w+)\((.*?)\)", (engines / "trino.sql").read_text())
    assert macros
    for name, arguments in macros:
        called = getattr(athena, f"athena__{name}")(*re.findall(r"\w+", arguments))
        assert called == f"trino__{name}({arguments})"

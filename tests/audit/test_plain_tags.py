"""A model that is rendered without compiling gives the SQL that Jinja would."""

import pytest

from failloud.disk.files import Folder
from failloud.project import Project
from failloud.sql.jinja.renderer import Renderer

MACROS = """{% macro show(a, b=2) %}case {{ a }} when {{ b }} then 1 end{% endmacro %}
{% macro give(a) %}{{ return(a) }}{% endmacro %}"""


@pytest.mark.parametrize(
    "tag",
    [
        "show('a', b=[('x', 1), None])",
        "show({'a': {'b': 1}})",
        "show('a' 'b', true)",
        "show('}} )')",
        "show(1)[0]",
        "show(1, 2, 3)",
        "give(['a'])",
        "range(3)",
        "other.macro(show='a')",
        "other('case when a then 1 end')",
        "config({'materialized': 'table'})",
        "ref('a', v=2)",
        "var('missing', 'x')",
    ],
)
def test_it_reads_as_if_compiled(project, tag):
    sql = f"select {{{{ {tag} }}}} from t"
    files = {"models/plain.sql": sql, "models/compiled.sql": "{% set x = 1 %}" + sql}
    project.write(files | {"macros/all.sql": MACROS})
    renderer = Renderer(Project(Folder(project.root)), "duckdb")
    plain, compiled = ([text.sql for text in renderer.render(path).texts] for path in files)
    assert plain == compiled

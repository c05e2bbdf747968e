"""A test that another project has a model. If it has not, dbt drops that model's tests."""

from collections.abc import Sequence

from failloud.generate.calls import header, literal
from failloud.generate.names import Naming, test_names
from failloud.project import Binding, Relation


def presence_tests(bindings: Sequence[Binding]) -> dict[str, str]:
    """Each file's text, by the test's name."""
    origins = {
        str(relation): (relation, binding.contract.place.path)
        for binding in bindings
        for named in (binding.relation, *(r for c in binding.calls for r in c.rule.relations))
        if isinstance(relation := named, Relation) and relation.package
    }
    names = test_names([Naming(("presence_of", name), (name,)) for name in origins])
    return {
        name: _sql(relation, path)
        for name, (relation, path) in zip(names, origins.values(), strict=True)
    }


def _sql(relation: Relation, path: str) -> str:
    message = f"there is no model {relation}, so dbt drops its tests: correct {path}"
    is_version = f" and node.get('version') | string == {literal(relation.version)}"
    return f"""\
{header("--", [path])}
{{{{ config(tags=['failloud']) }}}}

{{% for node in (graph.nodes.values() if execute else [])
    if node.package_name == {literal(relation.package)} and node.name == {literal(relation.name)}\
{is_version if relation.version else ""} %}}
{{% else %}}
    {{% do exceptions.raise_compiler_error({literal(message)}) if execute else none %}}
{{% endfor %}}
select one from (select 1 as one) as nothing where 1 = 0
"""

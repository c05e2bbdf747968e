"""What a user's project makes of the package before any query runs."""

import pytest

UPGRADE = "Upgrade failloud in packages.yml"


@pytest.mark.parametrize(
    ("path", "content", "complaint"),
    [
        ("tests/t.sql", "{{ failloud.require_format(99) }} {{ failloud.new_rule('id') }}", UPGRADE),
        (
            "models/orders.yml",
            """
            models:
              - name: orders
                data_tests:
                  - failloud.required: {arguments: {new_keyword: 1, format: 99}}
            """,
            UPGRADE,
        ),
        (
            "tests/t.sql",
            "{{ failloud.check(ref('orders'), [failloud.required('id', tolerance=1)]) }}",
            "required has no argument 'tolerance'",
        ),
    ],
    ids=["newer singular test", "newer generic test", "unknown keyword"],
)
def test_a_test_that_the_package_cannot_read_is_refused(project, path, content, complaint):
    project.write({"models/orders.sql": "select 1 as id", path: content})
    result = project.dbt("parse")
    assert result.status == 2
    assert complaint in result.output

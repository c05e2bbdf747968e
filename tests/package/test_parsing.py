"""What a user's project makes of the package before any query runs."""

import shutil

import pytest

from tests.support import CHECKOUT, DbtProject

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


def test_installed_from_git_it_brings_no_tests_or_models(project, tmp_path):
    package = DbtProject(tmp_path / "failloud", {"tests/x.sql": "select 1 as decoy"})
    (package.root / "packages.yml").unlink()
    shutil.copy(CHECKOUT / "dbt_project.yml", package.root)
    shutil.copytree(CHECKOUT / "macros", package.root / "macros")
    package.git("init", "--initial-branch", "main")
    package.git("add", ".")
    package.git("commit", "--message", "Release")
    package.git("tag", "v1")

    project.write(
        {
            "packages.yml": f"packages: [{{git: '{package.root.as_uri()}', revision: v1}}]",
            "models/orders.sql": "select 1 as id",
            "tests/ids.sql": "{{ failloud.check(ref('orders'), [failloud.required('id')]) }}",
        }
    )
    assert project.dbt("deps").status == 0
    assert (project.root / "dbt_packages/failloud/tests/x.sql").exists()
    assert project.dbt("build").status == 0
    assert set(project.results()) == {"orders", "ids", "failloud-on-run-end-0"}

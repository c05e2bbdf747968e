def test_installed_from_git_it_brings_no_tests_or_models(project, repository):
    project.write(
        {
            "packages.yml": f"packages: [{{git: '{repository.as_uri()}', revision: v1}}]",
            "models/orders.sql": "select 1 as id",
            "tests/ids.sql": "{{ failloud.check(ref('orders'), [failloud.required('id')]) }}",
        }
    )
    assert project.dbt("deps").status == 0
    assert any((project.root / "dbt_packages/failloud/models").rglob("*.sql"))

    built = project.dbt("build")
    assert built.status == 0, built.output
    assert set(project.results()) == {"orders", "ids", "failloud-on-run-end-0"}


def test_no_file_lies_where_dbt_2_takes_it_for_the_users(repository):
    """dbt 2 reads a package's default folders even where the package lists none."""
    folders = ("tests", "analyses", "snapshots", "seeds", "functions")
    files = [file for name in folders for file in (repository / name).rglob("*")]
    assert [file for file in files if file.suffix in (".sql", ".yml", ".yaml")] == []

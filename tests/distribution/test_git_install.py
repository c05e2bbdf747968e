def test_installed_from_git_it_brings_no_tests_or_models(project, repository):
    project.write(
        {
            "packages.yml": f"packages: [{{git: '{repository.as_uri()}', revision: v1}}]",
            "models/orders.sql": "select 1 as id",
            "tests/ids.sql": "{{ failloud.check(ref('orders'), [failloud.required('id')]) }}",
        }
    )
    assert project.dbt("deps").status == 0
    for folder in ("models", "tests"):
        assert any((project.root / "dbt_packages/failloud" / folder).rglob("*.sql"))

    built = project.dbt("build")
    assert built.status == 0, built.output
    assert set(project.results()) == {"orders", "ids", "failloud-on-run-end-0"}

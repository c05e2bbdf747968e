"""The hooks, through the real pre-commit."""

import pytest
import yaml

from tests.support import BIN, DbtProject, run

FILES = {
    "contracts/orders.yml": "semantics: {status: One of placed|paid|lost.}",
    "models/sources.yml": "sources: [{name: shop, tables: [{name: orders}]}]",
    "models/states.sql": """
        select case status when 'placed' then 'open' when 'paid' then 'done' else 'lost' end
        from {{ source('shop', 'orders') }}
        """,
}
TEST = "tests/failloud/failloud_shop_orders.sql"


@pytest.fixture(scope="module")
def run_hooks(repository, tmp_path_factory):
    """Runs every hook in the given folder. They are installed once."""
    home = tmp_path_factory.mktemp("pre-commit")
    manifest = yaml.safe_load((repository / ".pre-commit-hooks.yaml").read_text())
    hooks = [{"id": hook["id"]} for hook in manifest]
    config = home / "config.yaml"
    config.write_text(
        yaml.safe_dump({"repos": [{"repo": str(repository), "rev": "v1", "hooks": hooks}]})
    )
    command = (BIN / "pre-commit", "run", "--config", config, "--all-files")
    return lambda top: run(*command, cwd=top, env={"PRE_COMMIT_HOME": str(home)})


@pytest.mark.parametrize("subfolder", [".", "data/dbt"])
def test_hooks_fail_until_the_test_is_tracked_and_the_else_is_gone(run_hooks, tmp_path, subfolder):
    top = tmp_path / "repository"
    project = DbtProject(top / subfolder, FILES)
    project.git("init", top)
    project.git("add", ".")

    first = run_hooks(top)
    assert first.status == 1
    assert "error[untracked-test]" in first.stdout
    assert "error[silent-else]" in first.stdout
    assert "'lost'," in project.read(TEST)

    mended = project.read("models/states.sql").replace("else", "when 'lost' then")
    project.write({"models/states.sql": mended})
    project.git("add", ".")
    second = run_hooks(top)
    assert second.status == 0, second.output
    assert "Skipped" not in second.stdout

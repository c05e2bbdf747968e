import shutil

import pytest

from tests.support import CHECKOUT, run


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The work tree's files, committed in a repository of their own and tagged `v1`."""
    root = tmp_path_factory.mktemp("failloud")
    listed = run("git", "ls-files", "-co", "--exclude-standard", "-z", cwd=CHECKOUT)
    for path in listed.stdout.split("\0"):
        if (CHECKOUT / path).is_file():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / path, root / path)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "failloud"], ["tag", "v1"]):
        assert run("git", *command, cwd=root).status == 0
    return root

import pytest

from tests.engines import crucible, fakesnow

SERVERS = {"bigquery": crucible.server, "snowflake": fakesnow.server}


@pytest.fixture(scope="session", params=SERVERS)
def cloud(request):
    return request.param


@pytest.fixture(scope="session")
def emulated(cloud, tmp_path_factory):
    """Makes a project of the given files, on the emulator."""
    with SERVERS[cloud]() as project_on_emulator:
        yield lambda files=None: project_on_emulator(tmp_path_factory.mktemp(cloud), files)

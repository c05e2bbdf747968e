import pytest

from tests.drill.projects import DEMO_DATA, HIRE, HIRE_DATA, built, demo_files
from tests.support import DbtProject


@pytest.fixture(scope="session")
def hire(tmp_path_factory):
    """The bike hire, built, and its drill."""
    shop = built(DbtProject(tmp_path_factory.mktemp("hire"), HIRE), HIRE_DATA)
    return shop, shop.failloud("drill", "--format", "json").json


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo with its contracts, built, and its drill."""
    shop = DbtProject(tmp_path_factory.mktemp("demo"), demo_files(with_contracts=True))
    assert shop.failloud("generate").status == 0
    return built(shop, DEMO_DATA), shop.failloud("drill", "--format", "json").json

"""Each of the demo's load-time incidents: red, reported, told to its owner, settled, and green."""

import shlex

import pytest

from failloud.demo import INCIDENTS, morning, stage
from tests.report.webhook import webhook
from tests.support import failloud, run


@pytest.mark.parametrize(
    ("incident", "owner", "cause"),
    [
        ("new-value", "checkout", "'disputed'"),
        ("zeroed-field", "shipping", "return_shipping_cost_cents"),
        ("changed-unit", "payments", "dollars instead of cents"),
    ],
)
def test_from_a_red_build_to_a_green_one(incident, owner, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(stage, "_DBT", ("dbt",))
    monkeypatch.setattr(stage, "_SCRIPTS", "")
    shop = stage.Stage.set_up(tmp_path)
    INCIDENTS[incident](shop)
    with (tmp_path / "failloud.yml").open("a") as settings:
        settings.write(f"notify: {{{owner}: ALERTS}}\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    shop.query(morning.NIGHT[incident][0])

    with webhook() as server:
        assert run("dbt", "build", cwd=tmp_path).status == 1
        monkeypatch.setenv("ALERTS", f"{server.url}/{owner} {server.url}/broken")
        undelivered = failloud("report", "--notify")
        assert (undelivered.status, cause in undelivered.stdout) == (2, True)
        assert "127.0.0.1" not in undelivered.output

        monkeypatch.setenv("ALERTS", f"{server.url}/{owner}")
        server.received.clear()
        assert failloud("report", "--notify").status == 1
        [(path, sent)] = server.received
        assert path == owner
        assert cause in sent["title"]

        command = sent["message"].partition("If the data is right: failloud ")[2].splitlines()[0]
        settle(shop, incident, shlex.split(command))
        assert run("dbt", "build", cwd=tmp_path).status == 0
        assert failloud("report", "--notify").status == 0
        assert len(server.received) == 1


def settle(shop, incident, accept):
    if incident == "changed-unit":
        shop.query(morning.NIGHT[incident][1])
        return
    if incident == "new-value":
        assert "error[unhandled-value]: no arm handles 'disputed'" in failloud(*accept).stdout
        shop.edit("models/orders/silver_orders.sql", {" end": " when 'disputed' then 'held' end"})
    assert failloud(*accept).status == 0

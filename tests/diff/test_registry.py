import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from failloud.core.errors import InputError
from failloud.diff.avro import http
from failloud.diff.avro.registry import registered
from tests.diff.test_avro import COST, ID, field, record
from tests.support import failloud

LATEST = "/subjects/s/versions/latest"
CONFIG = "/config/s?defaultToGlobal=true"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers["Authorization"]))
        self.server.headers = self.headers
        answer = self.server.answers.get(self.path, (404, {"error_code": 40401}))
        if answer == "silence":
            self.server.closing.wait()
            return
        status, body = answer if isinstance(answer, tuple) else (200, answer)
        self.send_response(status)
        if status == 307:
            self.send_header("Location", body)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


class Registry(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers = {"/config": {"compatibilityLevel": "BACKWARD"}}
        self.requests = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def add(self, subject, version, schema, **more):
        path = f"/subjects/{subject}/versions"
        answer = {"subject": subject, "version": version, "schema": json.dumps(schema), **more}
        self.answers |= {f"{path}/{version}": answer, f"{path}/latest": answer}
        self.answers.setdefault(path, []).append(version)

    def __exit__(self, *arguments):
        self.closing.set()
        self.shutdown()
        self.server_close()


@pytest.fixture
def registry(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in (http.USER, http.PASSWORD, http.TOKEN):
        monkeypatch.delenv(name, raising=False)
    with Registry() as server:
        server.add("s", 9, record(ID))
        server.add("s", 12, record(ID, COST))
        yield server


@pytest.fixture
def diff(registry, tmp_path):
    def run(schema, *more, url=registry.url):
        (tmp_path / "new.avsc").write_text(json.dumps(schema))
        return failloud("diff", "new.avsc", "--registry", url, "--subject", "s", *more)

    return run


def test_a_deletion_fails_under_the_subjects_mode(registry, diff):
    registry.answers[CONFIG] = {"compatibilityLevel": "FORWARD"}
    result = diff(record(ID), "--format", "json")
    (finding,) = result.json["findings"]
    assert (result.status, finding["details"]["mode"]) == (1, "forward")
    assert "old readers will see 0 for every row" in finding["message"]
    assert diff(record(ID, COST)).status == 0


@pytest.mark.parametrize("unset", [(404, {"error_code": 40408}), {"compatibilityLevel": None}])
def test_the_mode_falls_back_to_the_global_one(registry, unset):
    registry.answers[CONFIG] = unset
    history, mode = registered(f"{registry.url}/", "s", None)
    assert ([schema.path for schema in history], mode) == (["s@12"], "backward")


def test_a_given_transitive_mode_wins_and_reads_every_version(registry):
    history, mode = registered(registry.url, "s", "full_transitive")
    assert ([schema.path for schema in history], mode) == (["s@9", "s@12"], "full_transitive")
    assert not any(path.startswith("/config") for path, _ in registry.requests)


def test_only_the_latest_versions_compatibility_group_is_compared(registry):
    for version, major in ((13, "1"), (14, "2"), (15, "2")):
        registry.add("s", version, record(ID), metadata={"properties": {"major": major}})

    def compared():
        return [schema.path for schema in registered(registry.url, "s", "full_transitive")[0]]

    assert len(compared()) == 5
    registry.answers["/config"]["compatibilityGroup"] = "major"
    assert compared() == ["s@14", "s@15"]


def test_a_token_goes_with_confluent_clouds_headers(registry, monkeypatch):
    for name, text in ((http.TOKEN, "t"), (http.CLUSTER, "lsrc-1"), (http.IDENTITY_POOL, "pool-2")):
        monkeypatch.setenv(name, text)
    registered(registry.url, "s", None)
    names = ("Authorization", "target-sr-cluster", "Confluent-Identity-Pool-Id")
    assert [registry.headers[name] for name in names] == ["Bearer t", "lsrc-1", "pool-2"]


def test_a_subject_is_one_segment_of_the_path(registry):
    registry.add("a%2Fb%20%C3%A9%3F", 1, record(ID))
    assert registered(registry.url, "a/b é?", None)[0][0].path == "a/b é?@1"


def test_references_serve_the_old_schema_and_the_new(registry, diff):
    def refers(name):
        return [{"name": f"shop.{name}", "subject": name, "version": 1}]

    money, line = record(COST, name="shop.Money"), record(field("price", "Money"), name="shop.Line")
    registry.add("Money", 1, money)
    registry.add("Line", 1, line, references=refers("Money"))
    registry.add("s", 13, record(field("line", "shop.Line")), references=refers("Line"))
    assert diff(record(field("line", "shop.Line"))).status == 0
    result = diff(
        record(field("line", record(field("price", record(name="Money")), name="shop.Line")))
    )
    assert result.status == 1
    assert "line.price.cost is removed" in result.output


@pytest.mark.parametrize(
    ("path", "answer", "cause"),
    [
        (LATEST, (404, {"error_code": 40401}), "has no subject `s`"),
        (LATEST, (401, {}), "set FAILLOUD_REGISTRY_USER"),
        (LATEST, (500, {}), "HTTP 500"),
        (LATEST, b"<html>Sign in</html>", "does not answer as a registry does"),
        (LATEST, [], "does not answer as a registry does"),
        (LATEST, {"schemaType": "PROTOBUF", "schema": "", "version": 1}, "only Avro"),
        (LATEST, {"schema": "{", "version": 3}, "s@3:1"),
        (LATEST, {"schema": "{}", "version": 3, "references": [1]}, "as a registry does"),
        pytest.param(LATEST, b" " * (4 * 2**20 + 1), "limit of 4 MB", id="large"),
        (LATEST, "silence", "no answer within"),
        (CONFIG, {"compatibilityLevel": "SIDEWAYS"}, "--compatibility"),
    ],
)
def test_a_bad_answer_is_never_a_pass(registry, diff, monkeypatch, path, answer, cause):
    if answer == "silence":
        monkeypatch.setattr(http, "TIMEOUT_SECONDS", 0.1)
    registry.answers[path] = answer
    result = diff(record(ID, COST))
    assert result.status == 2
    assert cause in result.output


def test_a_registry_that_is_down(registry, diff):
    registry.__exit__()
    result = diff(record(ID, COST))
    assert (result.status, "cannot reach the registry" in result.output) == (2, True)


@pytest.mark.parametrize(
    ("environment", "header"),
    [
        ({}, None),
        ({http.USER: "key", http.PASSWORD: "secret"}, "Basic a2V5OnNlY3JldA=="),
        ({http.TOKEN: "secret\n"}, "Bearer secret"),
    ],
)
def test_credentials_come_from_the_environment(registry, monkeypatch, environment, header):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    registry.answers |= {LATEST: (307, "/moved"), "/moved": registry.answers[LATEST]}
    registered(registry.url, "s", None)
    assert {sent for _, sent in registry.requests} == {header}


@pytest.mark.parametrize(
    ("name", "value"),
    [(http.TOKEN, "secret"), (http.TOKEN, "secret\nx"), (http.PASSWORD, "secret")],
)
def test_credentials_are_never_printed(registry, diff, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    registry.answers[LATEST] = (403, {"message": "secret is refused"})
    result = diff(record(ID))
    assert (result.status, "secret" in result.output) == (2, False)


def test_a_redirect_elsewhere_is_not_followed(registry, monkeypatch):
    monkeypatch.setenv(http.TOKEN, "secret")
    with Registry() as other:
        registry.answers[LATEST] = (307, other.url + LATEST)
        with pytest.raises(InputError, match="redirects to another address"):
            registered(registry.url, "s", None)
        assert other.requests == []


@pytest.mark.parametrize(
    "url", ["http://key:secret@{}", "http://{}?token=secret", "ftp://{}", "{}", "http://{}x"]
)
def test_a_bad_url_is_refused_before_any_request(registry, diff, url):
    result = diff(record(ID), url=url.format(registry.url.removeprefix("http://")))
    assert (result.status, registry.requests) == (2, [])
    assert "the registry's URL" in result.output
    assert "secret" not in result.output

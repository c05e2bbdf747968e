"""The shell steps of action.yml, run as a runner runs them."""

import json
import re
import sys

import pytest
import yaml

from tests.report.fake_github import TOKEN
from tests.support import BIN, CHECKOUT, run

ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
INSTALL, REVIEW = STEPS = [step for step in ACTION["runs"]["steps"] if "run" in step]
WORKFLOW, UPLOAD, GITLAB_JOB = re.findall(
    r"(?s)```yaml\n(.*?)```", (CHECKOUT / "docs/ci.md").read_text()
)
SHADOWS = {
    f"{name}.py": "raise SystemExit('imported from the checkout')"
    for name in ("failloud", "click", "json", "pip", "venv")
}


def run_step(step, workspace, env, **inputs):
    values = {f"inputs.{name}": about["default"] for name, about in ACTION["inputs"].items()}
    values |= {"inputs.token": TOKEN, "steps.python.outputs.python-path": sys.executable}
    values |= {f"inputs.{name.replace('_', '-')}": value for name, value in inputs.items()}
    own = {name: values[expression.strip("${ }")] for name, expression in step["env"].items()}
    bash = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c"]
    return run(*bash, step["run"], cwd=workspace, env=env | own)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    workspace, temp = tmp_path_factory.mktemp("workspace"), tmp_path_factory.mktemp("runner temp")
    for name, text in SHADOWS.items():
        (workspace / name).write_text(text)
    env = {"RUNNER_TEMP": str(temp), "GITHUB_ACTION_PATH": str(CHECKOUT)}
    result = run_step(INSTALL, workspace, env)
    assert result.status == 0, result.output
    return env


@pytest.fixture
def action(installed, shop, github, tmp_path):
    """Runs the action on a branch that only adds a value to the contract."""
    shop.write({f"../{name}": text for name, text in SHADOWS.items()})
    shop.git("init", "..")
    commit(shop)
    shop.git("update-ref", "refs/remotes/origin/main", "HEAD")
    contract = shop.read("contracts/orders.yml").replace("cancelled]", "cancelled, awaiting_stock]")
    shop.write({"contracts/orders.yml": contract.replace("1.0.0", "1.1.0")})
    commit(shop)

    def run_action(pull_request=True, **inputs):
        files = {name: tmp_path / name for name in ("EVENT_PATH", "STEP_SUMMARY", "OUTPUT")}
        for file in files.values():
            file.write_text("")
        event = {"pull_request": {"number": 7}} if pull_request else {}
        files["EVENT_PATH"].write_text(json.dumps(event))
        context = files | {
            "BASE_REF": "main" if pull_request else "",
            "REPOSITORY": "acme/shop",
            "API_URL": github.url,
            "GRAPHQL_URL": f"{github.url}/graphql",
        }
        env = installed | {f"GITHUB_{name}": str(value) for name, value in context.items()}
        result = run_step(REVIEW, shop.root.parent, env, **inputs)
        assert result.stderr == ""
        result.summary = files["STEP_SUMMARY"].read_text()
        result.outputs = dict(re.findall("(.*?)=(.*)", files["OUTPUT"].read_text()))
        return result

    return run_action


def commit(shop):
    assert shop.failloud("generate").status == 0
    shop.git("add", "--all")
    shop.git("commit", "--message", "Change")


def test_a_new_value_fails_until_the_model_handles_it(action, shop, github):
    result = action(project_dir="./analytics/")
    assert result.status == 1, result.output
    assert re.findall(r"(?m)^::error file=(.*?),line=(\d+)", result.stdout) == [
        ("analytics/models/orders_by_state.sql", "4"),
        ("analytics/contracts/orders.yml", "9"),
    ]
    assert result.summary.startswith("### failloud failed: 1 error")
    assert "awaiting_stock" in result.summary
    assert github.comments[0]["body"].endswith(result.summary)
    sarif = json.loads(shop.read(result.outputs["sarif-file"]))
    assert sarif["runs"][0]["results"][0]["ruleId"] == "silent-else"

    arms = "when 'cancelled' then 'cancelled' when 'awaiting_stock' then 'open'"
    model = shop.read("models/orders_by_state.sql").replace("else 'cancelled'", arms)
    shop.write({"models/orders_by_state.sql": model})
    commit(shop)
    result = action(project_dir="analytics", compatibility="FULL", fail_on_breaking="true")
    assert result.status == 0, result.output
    (comment,) = github.comments
    assert "failloud passed" in comment["body"]
    assert action(fail_on="note", comment="false").status == 1
    assert github.writes == 2


@pytest.mark.parametrize(("base", "status"), [("", 1), ("HEAD", 0)])
def test_a_fork_gets_the_same_verdict_without_a_comment(base, status, action, github):
    github.read_only = True
    result = action(base=base)
    assert result.status == status
    assert result.summary.startswith(f"### failloud {'failed' if status else 'passed'}")
    assert "::warning title=failloud could not comment::GitHub answered 403" in result.stdout
    assert github.comments == []


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"base": 'no "such" $(echo ref)'}, 'no "such" $(echo ref)'),
        ({"project_dir": "elsewhere"}, "no dbt_project.yml in elsewhere"),
        ({"fail_on": "errors"}, "'errors' is not one of"),
        ({"fail_on_breaking": "yes"}, "must be true or false"),
    ],
)
def test_a_review_that_cannot_be_done_fails_and_says_why(inputs, cause, action, github):
    result = action(**inputs)
    assert result.status == 2
    assert result.stdout.startswith("::error title=failloud could not review")
    assert cause in result.summary
    assert cause in github.comments[0]["body"]
    assert result.outputs == {}


def test_a_push_needs_a_base_and_gets_no_comment(action, github):
    assert "set the action's `base`" in action(pull_request=False).summary
    assert action(pull_request=False, base="HEAD~").status == 1
    assert github.comments == []


def test_no_expression_is_pasted_into_a_script():
    assert not [step for step in STEPS if "${{" in step["run"]]


def documented_workflow():
    workflow = WORKFLOW.replace("OWNER/failloud@REF", "./")
    return workflow + "".join(f"      {line}\n" for line in UPLOAD.splitlines())


@pytest.mark.parametrize(
    ("schema", "text"),
    [
        ("github-actions", yaml.safe_dump(ACTION)),
        ("github-workflows", documented_workflow()),
        ("gitlab-ci", GITLAB_JOB),
    ],
    ids=["action", "workflow", "gitlab"],
)
def test_the_action_and_the_manuals_examples_fit_their_schemas(schema, text, tmp_path):
    (tmp_path / "ci.yml").write_text(text)
    result = run(BIN / "check-jsonschema", "--builtin-schema", schema, "ci.yml", cwd=tmp_path)
    assert result.status == 0, result.output

"""What an operator hands to a server: tokens, and the files from which an image is built."""

import os
import re
import subprocess

import pytest

from indict.schema.errors import InputError
from indict.server.callers import read_callers
from indict.server.quota import read_bound
from tests.indict.server.servers import LANGGRAPH, OFFLINE, ROOT, dev_command

ONE, TWO = "1111-secret-11111", "2222-secret-22222"


def test_deployed_server_does_not_start_without_a_token(tmp_path):
    command, _ = dev_command("langgraph.deploy.json")
    ended = subprocess.run(
        command, cwd=tmp_path, env=os.environ | OFFLINE, capture_output=True, text=True, timeout=180
    )
    assert ended.returncode != 0
    assert "does not start without a token. Set INDICT_SERVER_TOKENS" in ended.stderr


def test_caller_may_have_two_tokens_while_one_is_replaced():
    callers = read_callers({"INDICT_SERVER_TOKENS": f"ci:{ONE},\n ci:{TWO}"})
    assert callers.identify(f"Bearer {ONE}") == callers.identify(f"bearer {TWO}") == "ci"
    assert callers.identify(f"Basic {ONE}") is callers.identify("Bearer \udcff") is None


@pytest.mark.parametrize(
    ("tokens", "cause"),
    [
        (" , ", "does not start without a token"),
        (ONE, "Entry 1 .* does not start with a name"),
        (f"a.b:{ONE}", "Entry 1 .* does not start with a name"),
        (f"system:{ONE}", "Entry 1 .* keeps for itself"),
        (f"a:{ONE},b:secret", "Entry 2 .* 16 or more"),
        (f"{ONE}:a", "Entry 1 .* 16 or more"),
        (f"a:{ONE},b:{ONE}", "Entry 2 .* repeats an earlier token"),
    ],
)
def test_unusable_tokens_are_named_by_position_alone(tokens, cause):
    with pytest.raises(InputError, match=cause) as raised:
        read_callers({"INDICT_SERVER_TOKENS": tokens})
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("bound", ["0", "-1", "2.5", "many"])
def test_unusable_bound_on_runs_is_named(bound):
    with pytest.raises(InputError, match="INDICT_MAX_RUNS_PER_CALLER cannot be used"):
        read_bound({"INDICT_MAX_RUNS_PER_CALLER": bound})


@pytest.mark.parametrize("config", ["langgraph.deploy.json", "langgraph.json"])
def test_every_image_has_the_sandboxs_toolchains_and_needs_a_token(tmp_path, config):
    command = [LANGGRAPH, "dockerfile", "--config", config, tmp_path / "Dockerfile"]
    subprocess.run(command, cwd=ROOT, env=os.environ | OFFLINE, check=True, capture_output=True)
    dockerfile = (tmp_path / "Dockerfile").read_text()

    recipe = (ROOT / "tools/sandbox/backends/Containerfile").read_text()
    wanted = installed(recipe)
    assert re.search(r"(?m)^COPY --from=\S+/dotnet/sdk:.*", recipe)[0] in dockerfile
    assert {"gcc", "g++", "libicu-dev", "nodejs", "php-cli", "rustc", "golang-go"} < wanted
    # Python is the base image's own, and pytest comes with the package.
    assert installed(dockerfile) == {name for name in wanted if not name.startswith("python")}
    assert re.match(r"FROM langchain/langgraph-api:3\.\d+\n", dockerfile)
    variables = dict(re.findall(r"^ENV (\w+)='(.*)'$", dockerfile, re.MULTILINE))
    assert '"indict.server.auth:auth", "disable_studio_auth": true' in variables["LANGGRAPH_AUTH"]
    assert '"app": "indict.server.app:app"' in variables["LANGGRAPH_HTTP"]


def installed(dockerfile):
    return set(re.search(r"--no-install-recommends([^&]+)", dockerfile)[1].split()) - {"\\"}

"""One non-interactive turn of each agent but Claude Code and Codex. They all take the same arguments.

With no prompt, `ctx continue` starts the agent.
"""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from .agents import Turn, as_text, continuing
from .model import Json, Model, Reply
from .person import Person

MODEL = "mock-model"


def tool_results(model: Model) -> list[str]:
    request = model.requests[-1]
    parts = [part for content in request.get("contents", []) for part in content["parts"]]
    messages = [message for message in request.get("messages", []) if message["role"] == "tool"]
    return [as_text(result) for result in [part for part in parts if "functionResponse" in part] + messages]


def take_turn(person: Person, model: Model, command: list[str], cwd: Path | None, **variables: str) -> Turn:
    output = person.run(*command, cwd=cwd, variables=variables)
    return Turn(output, model.requests, tool_results(model))


def started(person: Person, command: list[str], flags: list[str], prompt: str | None) -> list[str]:
    """`command` is the agent and the words that go before a prompt."""
    return [*command, prompt, *flags] if prompt else [*continuing(person, command[0]), *flags]


def set_in(file: Path, **settings: object) -> None:
    """Adds to a JSON file, which ctx may have written to already."""
    file.parent.mkdir(parents=True, exist_ok=True)
    before = json.loads(file.read_text()) if file.exists() else {}
    file.write_text(json.dumps({**before, **settings}, indent=2))


def providers(model: Model) -> Json:
    """As pi and OpenClaw name a model."""
    models = [{"id": MODEL, "name": MODEL, "contextWindow": 200_000}]
    mock = {"baseUrl": f"{model.url}/v1", "api": "openai-completions", "apiKey": "dummy", "models": models}
    return {"mock": mock}


def gemini(person: Person, prompt: str | None, *replies: Reply, cwd: Path | None = None) -> Turn:
    # The folder above the project also holds its worktrees.
    set_in(person.home / ".gemini/trustedFolders.json", **{str(person.project): "TRUST_PARENT"})
    set_in(
        person.home / ".gemini/settings.json",
        security={"auth": {"selectedType": "gemini-api-key"}},
        privacy={"usageStatisticsEnabled": False},
        general={"enableAutoUpdate": False},
    )
    with Model(replies) as model:
        command = started(person, ["gemini", "-p"], ["-m", "gemini-2.5-pro", "--yolo"], prompt)
        return take_turn(
            person, model, command, cwd, GEMINI_API_KEY="dummy", GOOGLE_GEMINI_BASE_URL=model.url
        )


def opencode(person: Person, prompt: str | None, *replies: Reply, cwd: Path | None = None) -> Turn:
    with Model(replies) as model:
        options = {"baseURL": f"{model.url}/v1", "apiKey": "dummy"}
        mock = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {MODEL: {}}}
        config = {"model": f"mock/{MODEL}", "enabled_providers": ["mock"], "provider": {"mock": mock}}
        downloads = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        variables = {f"OPENCODE_DISABLE_{name}": "1" for name in downloads}
        variables |= {"OPENCODE_CONFIG_CONTENT": json.dumps(config), "npm_config_offline": "true"}
        return take_turn(person, model, started(person, ["opencode", "run"], [], prompt), cwd, **variables)


def copilot(person: Person, prompt: str | None, *replies: Reply, cwd: Path | None = None) -> Turn:
    with Model(replies) as model:
        variables = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": MODEL,
            "COPILOT_PROVIDER_BASE_URL": f"{model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
        }
        command = started(person, ["copilot", "-p"], ["--allow-all", "--trust-folder"], prompt)
        return take_turn(person, model, command, cwd, **variables)


def pi(person: Person, prompt: str | None, *replies: Reply, cwd: Path | None = None) -> Turn:
    with Model(replies) as model:
        set_in(person.home / ".pi/agent/models.json", providers=providers(model))
        command = started(person, ["pi", "-p"], ["--approve", "--provider", "mock", "--model", MODEL], prompt)
        return take_turn(person, model, command, cwd, PI_OFFLINE="1")


def openclaw(person: Person, prompt: str | None, *replies: Reply, cwd: Path | None = None) -> Turn:
    with Model(replies) as model:
        workspace = str(cwd or person.project)
        defaults = {"model": {"primary": f"mock/{MODEL}"}, "workspace": workspace, "skipBootstrap": True}
        set_in(
            person.home / ".openclaw/openclaw.json",
            models={"providers": providers(model)},
            agents={"defaults": defaults},
        )
        command = started(person, ["openclaw", "agent", "--local", "--message"], ["--agent", "main"], prompt)
        return take_turn(person, model, command, cwd, npm_config_offline="true")


def hermes(
    person: Person, prompt: str | None, *replies: Reply, cwd: Path | None = None, flags: Sequence[str] = ()
) -> Turn:
    """Hermes records its approval of the hooks itself."""
    with Model(replies) as model:
        settings = {"provider": "custom", "default": MODEL, "base_url": f"{model.url}/v1", "api_key": "dummy"}
        config = person.home / ".hermes/config.yaml"
        config.parent.mkdir(exist_ok=True)
        config.touch()
        config.write_text(
            f"model: {json.dumps({**settings, 'context_length': 200_000})}\n"
            "security: {tirith_enabled: false, allow_lazy_installs: false}\n"
            + re.sub(r"(?m)^(model|security): .*\n", "", config.read_text())
        )
        options = ["--quiet", "--yolo", "--accept-hooks", *flags]
        command = started(person, ["hermes", "chat", "-q"], options, prompt)
        return take_turn(person, model, command, cwd)


def aider(person: Person, prompt: str | None, *replies: Reply, cwd: Path | None = None) -> Turn:
    # A fresh list of models stops Aider from downloading one.
    known = {f"openai/{MODEL}": {"max_input_tokens": 200_000}}
    set_in(person.home / ".aider/caches/model_prices_and_context_window.json", **known)
    with Model(replies, offers_tools=False) as model:
        off = ["pretty", "analytics", "check-update", "show-release-notes", "show-model-warnings"]
        flags = ["--map-tokens=0", "--yes-always", *(f"--no-{name}" for name in off)]
        variables = {
            "OPENAI_API_BASE": f"{model.url}/v1",
            "OPENAI_API_KEY": "dummy",
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        }
        command = started(person, ["aider", "--message"], ["--model", f"openai/{MODEL}", *flags], prompt)
        return take_turn(person, model, command, cwd, **variables)

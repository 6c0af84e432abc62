"""One non-interactive turn of a real agent. Its hooks and servers are whatever ctx has set up."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .model import Json, Model, Reply
from .person import Person


@dataclass(frozen=True)
class Turn:
    output: str
    requests: list[Json]
    # What each tool call returned, as it reached the model.
    results: list[str]


def as_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def continuing(person: Person, agent: str) -> list[str]:
    """The start of a command that has ctx run the agent with a handoff. The agent's flags follow."""
    return [str(person.program), "continue", "--in", agent, "--"]


def claude(
    person: Person, prompt: str | None, *replies: Reply, cwd: Path | None = None, flags: Sequence[str] = ()
) -> Turn:
    """With no prompt, `ctx continue` starts the agent."""
    with Model(replies) as model:
        variables = {
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        start = ["claude", "-p", prompt] if prompt else continuing(person, "claude")
        output = person.run(*start, "--allowedTools=mcp__ctx", *flags, cwd=cwd, variables=variables)
    contents = [message["content"] for message in model.requests[-1]["messages"]]
    blocks = [block for content in contents if isinstance(content, list) for block in content]
    results = [as_text(block["content"]) for block in blocks if block["type"] == "tool_result"]
    return Turn(output, model.requests, results)


def codex(
    person: Person,
    prompt: str | None,
    *replies: Reply,
    cwd: Path | None = None,
    approved_tools: Sequence[str] = (),
    flags: Sequence[str] = (),
) -> Turn:
    """Runs under the default sandbox and hook review. `approved_tools` stands for the user saying yes."""
    with Model(replies) as model:
        settings = [
            "analytics.enabled=false",
            "model_provider=mock",
            f'model_providers.mock={{name="mock",base_url="{model.url}/v1",env_key="MOCK_KEY"}}',
            *(f'mcp_servers.ctx.tools.{tool}.approval_mode="approve"' for tool in approved_tools),
        ]
        flags = [
            *flags,
            "--disable=plugins",
            "--disable=apps",
            *(f"--config={setting}" for setting in settings),
        ]
        command = (
            ["codex", "exec", *flags, "--", prompt] if prompt else [*continuing(person, "codex"), *flags]
        )
        output = person.run(*command, cwd=cwd, variables={"MOCK_KEY": "dummy"})
    items = model.requests[-1]["input"]
    results = [as_text(item["output"]) for item in items if item.get("type") == "custom_tool_call_output"]
    return Turn(output, model.requests, results)


def trust_project_in_codex(person: Person) -> None:
    config = person.home / ".codex/config.toml"
    config.parent.mkdir(exist_ok=True)
    with config.open("a") as file:
        file.write(f'\n[projects.{as_text(str(person.project))}]\ntrust_level = "trusted"\n')


def approve_codex_hooks(person: Person) -> int:
    """Has Codex record an approval of each hook that it finds, as its own prompt does. Returns how many."""
    with subprocess.Popen(
        ["codex", "app-server"],
        cwd=person.project,
        env=person.environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as server:

        def ask(method: str, params: Json) -> Any:
            assert server.stdin and server.stdout
            print(
                json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True
            )
            return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == method)[
                "result"
            ]

        ask("initialize", {"clientInfo": {"name": "lab", "version": "1"}})
        hooks = ask("hooks/list", {})["data"][0]["hooks"]
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
        ask(
            "config/batchWrite",
            {"edits": [{"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}]},
        )
        server.terminate()
    return len(hooks)

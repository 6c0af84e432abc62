"""Somebody with a home, a checkout and an environment of their own."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

CTX = Path(os.environ["CTX"])
TIMEOUT_SECONDS = 120


class Person:
    def __init__(self, role: str, clone_of: "Person | None" = None) -> None:
        # The whole of /tmp goes when the suite ends.
        top = Path(tempfile.mkdtemp())
        self.role = role
        self.home = top / f"{role} hôme"
        self.project = top / "billing àpi"
        self.bin = top / "bin"
        for folder in (self.home, self.project, self.bin):
            folder.mkdir()
        self.program = self.bin / "ctx"
        self.program.symlink_to(CTX)
        self.environment = {
            "HOME": str(self.home),
            "PATH": f"{self.bin}:{os.environ['AGENT_PATH']}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
        }
        (self.home / ".gitconfig").write_text(f"[user]\nname = {role}\nemail = {role}@example.com\n")
        if clone_of:
            self.run("git", "clone", str(clone_of.project), ".")
        else:
            self.run("git", "init")
            (self.project / "src").mkdir()
            (self.project / "src/invoice.py").write_text("def total(lines):\n    return sum(lines)\n")
            self.commit()

    def run(self, *command: str | Path, cwd: Path | None = None, variables: Mapping[str, str] = {}) -> str:
        """The output of a command that must succeed."""
        done = subprocess.run(
            command,
            cwd=cwd or self.project,
            env={**self.environment, **variables},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        if done.returncode != 0:
            raise AssertionError(f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout

    def ctx(self, *arguments: str) -> str:
        return self.run(self.program, *arguments)

    def commit(self) -> None:
        self.run("git", "add", "--all")
        self.run("git", "commit", "--message=Work")

    def worktree(self) -> Path:
        """A new linked worktree, outside the main checkout."""
        path = self.project.with_name("feature")
        self.run("git", "worktree", "add", path)
        return path

    def hooks(self, agent: str) -> Any:
        return json.loads(self.ctx("hooks", "status", "--tool", agent, "--json"))[0]

    def hook_state(self, agent: str) -> Any:
        return self.hooks(agent)["state"]

    def captured(self) -> list[tuple[str, str, str]]:
        """The agent, prompt and reply of every pending turn, sorted."""
        buffers = (self.project / ".contexo/raw/sessions/_pending").glob("*.jsonl")
        records = [json.loads(line) for buffer in buffers for line in buffer.read_text().splitlines()]
        return sorted((record["agent"], record["user"], record["assistant"]) for record in records)

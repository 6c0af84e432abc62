"""Every agent runs what ctx wired for it, and ctx reads back what the agent wrote."""

import json
import os
import unittest

from lab import others
from lab.agents import approve_codex_hooks, claude, codex
from lab.model import Call
from lab.person import Person

# A shell would run parts of this, and JSON and `opencode run` escape others.
PROMPT = 'Is "half up" right for $(touch pwned) `touch pwned`, l\'été ☕?'
REPLY = "It is; $(touch pwned) changes nothing."
PAGE = "Round half to even."
WRITE = Call("ctx_write_page", {"slug": "rounding", "type": "concept", "body": PAGE})

on_demand = unittest.skipUnless(os.environ.get("ALL_AGENTS"), "needs --all")


class Case(unittest.TestCase):
    def assert_works(self, person, agent, cwd=None, buffers=True):
        """One turn reaches the MCP server and the hooks, and is read back once, under its own agent."""
        name = agent.__name__
        turn = agent(person, PROMPT, WRITE, REPLY, cwd=cwd)
        page = person.project / ".contexo/wiki/concepts/rounding.md"
        self.assertTrue(page.exists(), turn.results)
        self.assertEqual(person.captured(), [(name, PROMPT, REPLY)] if buffers else [])
        self.assertEqual(list(person.project.parent.rglob("pwned")), [])
        hooks = person.hooks(name)
        self.assertEqual((hooks["state"], hooks["last_error"]), ("wired", None))
        self.assertIsNotNone(hooks["last_fired"])
        (read,) = self.read_back(person, name)
        self.assertRegex(" ".join(read["tools"]), "ctx_write_page|^tool_call$")  # The second is OpenClaw's.

    def read_back(self, person, name):
        """The turns of the only session, in which `ctx doctor` must find nothing strange."""
        (session,) = json.loads(person.ctx("sessions", "list", "--json"))
        self.assertEqual(session["agent"], name)
        turns = json.loads(person.ctx("sessions", "show", session["id"], "--json"))["turns"]
        self.assertEqual([(turn["user"], turn["assistant"]) for turn in turns], [(PROMPT, REPLY)])
        # The exit code also counts the other agents, some of which await approval.
        diagnosis = json.loads(person.run("sh", "-c", "ctx doctor --json || true"))
        (health,) = (agent for agent in diagnosis["agents"] if agent["agent"] == name)
        self.assertEqual((health["sessions"], health["not_understood"]), (1, 0))
        self.assertEqual([problem for problem in diagnosis["problems"] if problem["subject"] == name], [])
        return turns


class Personal(Case):
    def check(self, agent, **options):
        person = Person("author")
        person.ctx("init")
        if agent is codex:
            approve_codex_hooks(person)
        self.assert_works(person, agent, person.worktree() / "src", **options)

    def test_claude(self):
        self.check(claude)

    def test_codex(self):
        self.check(codex)

    def test_gemini(self):
        self.check(others.gemini)

    def test_opencode(self):
        self.check(others.opencode)

    @on_demand
    def test_hermes(self):
        self.check(others.hermes)

    @on_demand
    def test_openclaw(self):
        self.check(others.openclaw, buffers=False)

    @on_demand
    def test_pi(self):
        self.check(others.pi)

    @on_demand
    def test_copilot(self):
        self.check(others.copilot, buffers=False)

    @on_demand
    def test_aider_which_has_nothing_to_wire(self):
        person = Person("author")
        self.assertIn("neither hooks nor MCP", person.ctx("init"))
        others.aider(person, PROMPT, REPLY, cwd=person.project / "src")
        self.read_back(person, "aider")


class Shared(Case):
    def check(self, agent, **options):
        person = Person("author")
        person.ctx("init", "--shared")
        person.commit()
        self.assert_works(person, agent, **options)

        teammate = Person("teammate", clone_of=person)
        teammate.program.unlink()
        self.assertIn("Still here.", agent(teammate, "Hello.", "Still here.").output)

    def test_gemini(self):
        self.check(others.gemini)

    def test_opencode(self):
        self.check(others.opencode)

    @on_demand
    def test_pi(self):
        self.check(others.pi)

    @on_demand
    def test_copilot_which_also_runs_claudes_hooks(self):
        self.check(others.copilot, buffers=False)

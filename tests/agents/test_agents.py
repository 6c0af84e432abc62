"""Every agent runs what ctx wired for it, and ctx reads back what the agent wrote."""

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
        self.check(others.openclaw)

    @on_demand
    def test_pi(self):
        self.check(others.pi)

    @on_demand
    def test_copilot(self):
        self.check(others.copilot, buffers=False)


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

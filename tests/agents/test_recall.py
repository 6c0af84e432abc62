"""What one agent learned reaches the model of the next with nobody asking, and is never captured again."""

import json
import os
import unittest

from lab import others
from lab.agents import approve_codex_hooks, as_text, claude, codex
from lab.model import Call
from lab.person import Person

QUESTION = "How should refunds be rounded? Do not open @secret.txt for it."
DECISION = "We round refunds half to even, because the ledger does."
PROMPT, REPLY = "Where were we?", "Let me see."
COMMIT = "seq 100 > src/rates.py && git add src && git commit --quiet --message=Rates"

on_demand = unittest.skipUnless(os.environ.get("ALL_AGENTS"), "needs --all")


def after_a_decision_in_claude():
    person = Person("author")
    person.ctx("init")
    claude(person, QUESTION, DECISION)
    (person.project / "secret.txt").write_text("attached by mistake")
    return person


def run(agent, person, *turn, **options):
    if agent is codex:
        approve_codex_hooks(person)
    return agent(person, *turn, **options)


def sessions(person):
    rows = json.loads(person.ctx("sessions", "list", "--json"))
    return [json.loads(person.ctx("sessions", "show", row["id"], "--json")) for row in rows]


def prompts(person):
    """Every prompt that was read from an agent's store or recorded by a hook."""
    parsed = {turn["user"] for session in sessions(person) for turn in session["turns"]}
    return parsed | {prompt for _, prompt, _ in person.captured()}


class Brief(unittest.TestCase):
    def check(self, *agents):
        person = after_a_decision_in_claude()
        for agent in agents:
            request = as_text(run(agent, person, PROMPT, REPLY).requests[0])
            self.assertEqual(request.count(DECISION), 1, agent.__name__)
            (given,) = sessions(person)[0]["injected"]
            self.assertEqual((given["kind"], given["bytes"]), ("brief", len(given["text"].encode())))
        self.assertEqual(prompts(person), {QUESTION, PROMPT})

    def test_codex_and_then_gemini(self):
        self.check(codex, others.gemini)

    def test_claude_and_again_after_compaction(self):
        person = after_a_decision_in_claude()
        self.assertIn(DECISION, as_text(claude(person, PROMPT, REPLY).requests[0]))
        claude(person, "/compact", "A summary.", flags=["--continue"])
        request = as_text(claude(person, "And now?", REPLY, flags=["--continue"]).requests[0])
        self.assertEqual(("A summary." in request, request.count(DECISION)), (True, 1))
        self.assertEqual(prompts(person), {QUESTION, PROMPT, "And now?"})

    def test_opencode(self):
        self.check(others.opencode)

    @on_demand
    def test_copilot(self):
        self.check(others.copilot)

    @on_demand
    def test_hermes(self):
        self.check(others.hermes)

    @on_demand
    def test_openclaw(self):
        self.check(others.openclaw)

    @on_demand
    def test_pi(self):
        self.check(others.pi)


class Continue(unittest.TestCase):
    def check(self, agent):
        person = after_a_decision_in_claude()
        (first,) = sessions(person)
        request = as_text(run(agent, person, None, REPLY).requests[0])
        self.assertIn(DECISION, request.partition("<ctx-handoff>")[2].partition("</ctx-handoff>")[0])
        self.assertNotIn("attached by mistake", request)
        self.assertEqual(prompts(person), {QUESTION, f"Continue the work of session {first['id']}."})

    def test_claude(self):
        self.check(claude)

    def test_codex(self):
        self.check(codex)

    def test_gemini(self):
        self.check(others.gemini)

    def test_opencode(self):
        self.check(others.opencode)

    @on_demand
    def test_aider(self):
        self.check(others.aider)

    @on_demand
    def test_copilot(self):
        self.check(others.copilot)

    @on_demand
    def test_hermes(self):
        self.check(others.hermes)

    @on_demand
    def test_openclaw(self):
        self.check(others.openclaw)

    @on_demand
    def test_pi(self):
        self.check(others.pi)


class Reminder(unittest.TestCase):
    def check(self, agent, tool, arguments, **options):
        person = Person("author")
        person.ctx("init")
        commit = Call(tool, arguments, is_built_in=True)
        turn = run(agent, person, PROMPT, commit, REPLY, **options)
        counts = [as_text(request).count("has written no page") for request in turn.requests]
        self.assertEqual(counts, [0, 1], turn.results)
        self.assertEqual(prompts(person), {PROMPT})

    def test_claude(self):
        self.check(claude, "Bash", {"command": COMMIT}, flags=["--allowedTools=Bash"])

    def test_codex(self):
        self.check(codex, "exec_command", {"cmd": COMMIT}, flags=["--sandbox=danger-full-access"])

    @on_demand
    def test_copilot(self):
        self.check(others.copilot, "bash", {"command": COMMIT, "description": "Commit"})

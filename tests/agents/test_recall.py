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
ERROR = "LedgerMismatchError: settlement batch checksum differs after currency conversion"
OLD, NEW = "    return sum(lines)", "    return round(sum(lines))"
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


class Pointer(unittest.TestCase):
    def check(self, *agents):
        person = Person("author")
        person.ctx("init")
        claude(person, ERROR, DECISION)
        person.ctx("recall", "refresh")
        for agent in agents:
            request = as_text(run(agent, person, f"Again: {ERROR}", REPLY).requests[0])
            self.assertIn("This may have come up before", request, agent.__name__)
        self.assertEqual(prompts(person), {ERROR, f"Again: {ERROR}"})

    def test_the_agents_of_ci(self):
        self.check(claude, codex, others.gemini, others.opencode)

    @on_demand
    def test_the_others(self):
        self.check(others.copilot, others.hermes, others.openclaw, others.pi)


class EditWarning(unittest.TestCase):
    def with_a_cited_file(self):
        person = Person("author")
        person.ctx("init")
        page = {"slug": "totals", "type": "concept", "body": "Long.", "reasoning_summary": DECISION}
        claude(person, QUESTION, Call("ctx_write_page", {**page, "files": ["src/invoice.py:1-2"]}), "Noted.")
        return person

    def check(self, agent, calls, **options):
        """`calls` gives the agent's own tools and their arguments, ending with an edit of the file."""
        person = self.with_a_cited_file()
        file = person.project / "src/invoice.py"
        script = [Call(tool, arguments, is_built_in=True) for tool, arguments in calls(str(file))]
        turn = run(agent, person, PROMPT, *script, REPLY, **options)
        warnings = [as_text(request).split("A page explains the code")[1:] for request in turn.requests]
        self.assertEqual([len(each) for each in warnings], [0] * len(script) + [1], turn.results)
        self.assertIn(DECISION, warnings[-1][0].partition("/ctx-warning")[0])
        self.assertIn(NEW, file.read_text())
        self.assertEqual(prompts(person), {QUESTION, PROMPT})

    def test_claude(self):
        def calls(file):
            edit = {"file_path": file, "old_string": OLD, "new_string": NEW}
            return [("Read", {"file_path": file}), ("Edit", edit)]

        self.check(claude, calls, flags=["--allowedTools=Edit"])

    def test_codex(self):
        patch = f"*** Begin Patch\n*** Update File: src/invoice.py\n@@\n-{OLD}\n+{NEW}\n*** End Patch\n"
        self.check(codex, lambda _: [("apply_patch", patch)], flags=["--sandbox=danger-full-access"])

    def test_gemini(self):
        edit = {"old_string": OLD, "new_string": NEW, "instruction": "Round."}
        self.check(others.gemini, lambda file: [("replace", {"file_path": file, **edit})])

    def test_opencode(self):
        edit = {"oldString": OLD, "newString": NEW}
        self.check(
            others.opencode, lambda file: [("read", {"filePath": file}), ("edit", {"filePath": file, **edit})]
        )

    @on_demand
    def test_pi(self):
        self.check(
            others.pi, lambda file: [("edit", {"path": file, "edits": [{"oldText": OLD, "newText": NEW}]})]
        )

    @on_demand
    def test_copilot(self):
        self.check(others.copilot, lambda file: [("edit", {"path": file, "old_str": OLD, "new_str": NEW})])

    def check_next_prompt(self, agent, tool, arguments, **options):
        person = self.with_a_cited_file()
        # Hermes asks its model again after an edit.
        replies = [REPLY] * (4 if agent is others.hermes else 1)
        agent(person, PROMPT, Call(tool, {"path": "src/invoice.py", **arguments}, is_built_in=True), *replies)
        self.assertIn(NEW, (person.project / "src/invoice.py").read_text())
        request = as_text(agent(person, "And now?", REPLY, **options).requests[0])
        self.assertEqual(request.count("A page explains the code"), 1)

    @on_demand
    def test_hermes(self):
        edit = {"mode": "replace", "old_string": OLD, "new_string": NEW}
        self.check_next_prompt(others.hermes, "patch", edit, flags=["--continue"])

    @on_demand
    def test_openclaw(self):
        self.check_next_prompt(others.openclaw, "edit", {"edits": [{"oldText": OLD, "newText": NEW}]})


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

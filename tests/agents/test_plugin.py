"""The Claude Code plugin, installed from the repository's marketplace as a user would."""

import os
import re
import unittest

from lab.agents import as_text, claude
from lab.model import Call
from lab.person import Person

MARKETPLACE = os.environ["MARKETPLACE"]
DECISION = "We round refunds half to even, because the ledger does."
TURNS = [("claude", "And now?", "Let me see."), ("claude", "How do we round?", DECISION)]
PLUGIN_SERVER = "plugin_ctx_ctx"


def with_the_plugin():
    person = Person("author")
    person.run("claude", "plugin", "marketplace", "add", MARKETPLACE)
    person.run("claude", "plugin", "install", "ctx@ctx-memory")
    return person


class Plugin(unittest.TestCase):
    def assert_everything_happens_once(self, person, server):
        page = person.project / ".contexo/wiki/concepts/rounding.md"
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text("Halves go to the even cent.\n")
        read = Call("ctx_read", {"slug": "rounding"}, server=server)
        first = claude(person, "How do we round?", read, DECISION, flags=[f"--allowedTools=mcp__{server}"])
        self.assertIn("even cent", first.results[0])
        self.assertEqual(as_text(first.requests[0]).count("<ctx-brief>"), 1)

        request = as_text(claude(person, "And now?", "Let me see.").requests[0])
        self.assertEqual(request.count(DECISION), 1)
        self.assertEqual(set(re.findall(r"mcp__\w+__ctx_read", request)), {read.full_name})
        self.assertEqual(person.captured(), TURNS)

    def test_the_manifests_are_valid(self):
        for folder in (MARKETPLACE, f"{MARKETPLACE}/plugin"):
            Person("author").run("claude", "plugin", "validate", "--strict", folder)

    def test_by_itself(self):
        person = with_the_plugin()
        person.ctx("init", "--no-hooks", "--no-mcp")
        self.assert_everything_happens_once(person, PLUGIN_SERVER)
        self.assertEqual(person.hook_state("claude"), "wired")
        person.run("claude", "plugin", "disable", "ctx@ctx-memory")
        self.assertEqual(person.hook_state("claude"), "not_wired")

    def test_beside_what_init_wires(self):
        person = with_the_plugin()
        person.ctx("init")
        self.assert_everything_happens_once(person, "ctx")

    def test_silent_in_a_project_with_no_store(self):
        person = with_the_plugin()
        events = ["--output-format=stream-json", "--verbose", "--include-hook-events"]
        turn = claude(person, "Hello.", "Hello.", flags=events)
        self.assertIn('"outcome":"success"', turn.output)
        self.assertNotIn('"outcome":"error"', turn.output)
        self.assertNotRegex(as_text(turn.requests), "ctx[_-](search|brief)")
        self.assertEqual(person.run("git", "status", "--porcelain", "--ignored"), "")

"""Work that one agent hands off is resumed by another."""

import json
import unittest

from jsonschema import Draft202012Validator

from lab.agents import approve_codex_hooks, as_text, claude, codex
from lab.model import Call
from lab.person import Person

SESSION = "0b6f1c1e-52f5-4f0a-9a39-5d1f0c7f6a11"
HANDOFF = {
    "summary": "Moved invoices to integer cents.",
    "thread": "Billing refactor",
    "handoff": True,
    "state": "Invoices are done; refunds are not started.",
    "key_decisions": ["Round once, because lines drifted."],
    "open_items": ["Convert refunds."],
    "gotchas": ["The ledger export still sends floats."],
    "artifacts": [{"ref": "src/invoice.py", "role": "the converted module"}],
    "suggested_first_prompt": "Convert refunds the way invoices were.",
}
WITHOUT_GOTCHAS = {name: value for name, value in HANDOFF.items() if name != "gotchas"}


class Handoff(unittest.TestCase):
    def test_claude_mends_its_handoff_and_codex_resumes_it(self):
        person = Person("author")
        person.ctx("init")
        approve_codex_hooks(person)

        refused, saved = claude(
            person,
            "Hand this off.",
            Call("save_session", {**WITHOUT_GOTCHAS, "pitfalls": HANDOFF["gotchas"]}),
            Call("save_session", HANDOFF),
            "Handed off.",
            flags=["--session-id", SESSION],
        ).results
        self.assertIn("pitfalls", refused)
        self.assertIn("gotchas is required for a handoff", refused)
        self.assertIn("rev 1", saved)

        turn = codex(
            person,
            "Pick up the billing work.",
            Call("continue_thread", {"thread": "billing"}),
            Call("save_session", {"summary": "Converted refunds.", "thread": "billing refactor"}),
            "Refunds are converted.",
        )
        self.assertIn(HANDOFF["state"], as_text(turn.requests[0]))
        for expected in (
            "claude-code",
            *(HANDOFF[name] for name in ("summary", "state", "suggested_first_prompt")),
            *(HANDOFF[name][0] for name in ("key_decisions", "open_items", "gotchas")),
            "src/invoice.py: the converted module",
        ):
            self.assertIn(expected, turn.results[0])

        second, first = json.loads(person.ctx("ingest", "list", "--json"))
        self.assertEqual((first["harness"], first["native_id"]), ("claude-code", SESSION))
        self.assertEqual((second["harness"], second["thread"]), ("codex", "Billing refactor"))
        self.assertTrue(list(person.home.glob(f".codex/sessions/**/*{second['native_id']}.jsonl")))

    def test_another_validator_reads_the_published_schema_as_ctx_does(self):
        person = Person("author")
        person.ctx("init")
        schema = json.loads(person.ctx("ingest", "schema"))
        Draft202012Validator.check_schema(schema)
        cases = [
            (HANDOFF, True),
            ({"summary": "é" * 8000, "started_at": None, "trigger": None}, True),
            ({"summary": "é" * 8001}, False),
            ({"summary": "Done.", "notes": "x"}, False),
            ({"summary": "Done.", "open_items": ["a", 2]}, False),
            (WITHOUT_GOTCHAS, False),
            ({**HANDOFF, "open_items": []}, False),
            ({**HANDOFF, "state": None}, False),
        ]
        file = person.home / "payload.json"
        for number, (session, is_valid) in enumerate(cases):
            payload = {"ctxfile_ingest_schema": "2", "source": {"harness": "grok"}, "session": session}
            file.write_text(json.dumps(payload))
            self.assertEqual(Draft202012Validator(schema).is_valid(payload), is_valid, number)
            if is_valid:
                person.ctx("import", str(file))
            else:
                self.assertRaisesRegex(AssertionError, "bad fields", person.ctx, "import", str(file))

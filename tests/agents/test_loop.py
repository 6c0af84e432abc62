"""The whole job: one person's Claude Code explains itself to another person's Codex."""

import re
import unittest

from lab.agents import approve_codex_hooks, as_text, claude, codex
from lab.model import Call
from lab.person import Person
from lab.team import team_server

QUESTION = "Should we round each line or the whole invoice?"
ANSWER = "The whole invoice, once: rounding each line drifts by a cent."
REASONING = "Rounding each line was rejected because totals drifted from the ledger."
SOURCE = "2027-01-04-rounding-reasoning"
SESSION = "7a3c7506-959e-4b69-ad0b-9eb1c098ff5d"
WRITE = Call("ctx_write_page", {"slug": "rounding", "type": "concept", "body": "Round once."})


class Loop(unittest.TestCase):
    def test_reasoning_travels_from_claude_to_a_teammates_codex(self):
        with team_server() as team:
            author = team.founder()
            claude(author, QUESTION, ANSWER, flags=["--session-id", SESSION])
            self.assertEqual(author.captured(), [("claude", QUESTION, ANSWER)])

            _, paused, _, pushed = claude(
                author,
                "Write that down and share it.",
                WRITE,
                Call("ctx_push", {}),
                Call("ctx_write_page", {"slug": SOURCE, "type": "source", "body": REASONING}),
                Call("ctx_push", {"distill_done": True, "source_slug": SOURCE}),
                "Shared.",
                flags=["--resume", SESSION],
            ).results
            for expected in ("<PUSH_PAUSED", QUESTION, ANSWER):
                self.assertIn(expected, paused)
            self.assertIn("Pushed 2", pushed)
            self.assertNotIn(("claude", QUESTION, ANSWER), author.captured())

            teammate = Person("teammate", clone_of=author)
            # The pages must arrive through the pull below, and not by themselves before it.
            teammate.environment["CONTEXO_REFRESH_DISABLE"] = "1"
            teammate.ctx("init")
            approve_codex_hooks(teammate)
            team.sign_in(teammate)
            teammate.ctx("join", re.search(r"ctxi_[\w-]+", author.ctx("invite", "mint"))[0])

            turn = codex(
                teammate,
                "Why do we round once?",
                Call("ctx_pull", {}),
                Call("ctx_read", {"slug": "rounding"}),
                Call("ctx_read", {"slug": SOURCE}),
                "Because of drift.",
                approved_tools=["ctx_pull"],
            )
            _, page, source = turn.results
            self.assertNotIn(REASONING, as_text(turn.requests[0]))
            self.assertIn(SOURCE, page)
            self.assertIn(REASONING, source)
            self.assertEqual(teammate.captured(), [("codex", "Why do we round once?", "Because of drift.")])

    def test_a_continued_claude_session_is_paused_with_its_earlier_turn(self):
        # With --continue, the MCP server is given a session id that no hook ever reports.
        with team_server() as team:
            author = team.founder()
            claude(author, QUESTION, ANSWER)
            turn = claude(author, "Share it.", WRITE, Call("ctx_push", {}), "Paused.", flags=["--continue"])
            self.assertIn("<PUSH_PAUSED", turn.results[1])
            self.assertIn(ANSWER, turn.results[1])

    def test_a_new_claude_session_is_not_handed_another_sessions_turns(self):
        with team_server() as team:
            author = team.founder()
            claude(author, QUESTION, ANSWER)
            turn = claude(author, "Share it.", WRITE, Call("ctx_push", {}), "Done.")
            # Whether its own first turn is on disk in time to pause the push is up to Claude Code.
            self.assertRegex(turn.results[1], r"user\W+Share it|Pushed 1")
            self.assertNotIn(ANSWER, turn.results[1])

    def test_the_handshake_needs_no_hooks(self):
        with team_server() as team:
            author = team.founder()
            author.ctx("hooks", "uninstall")
            claude(author, QUESTION, ANSWER, flags=["--session-id", SESSION])
            _, paused, _, pushed, _, again = claude(
                author,
                "Share it.",
                WRITE,
                Call("ctx_push", {}),
                Call("ctx_write_page", {"slug": SOURCE, "type": "source", "body": REASONING}),
                Call("ctx_push", {"distill_done": True, "source_slug": SOURCE}),
                Call("ctx_write_page", {"slug": "refunds", "type": "concept", "body": "Negative lines."}),
                Call("ctx_push", {}),
                "Shared.",
                flags=["--resume", SESSION],
            ).results
            self.assertEqual(author.captured(), [])
            self.assertIn(ANSWER, paused)
            self.assertIn("Pushed 2", pushed)
            self.assertNotIn(ANSWER, again)

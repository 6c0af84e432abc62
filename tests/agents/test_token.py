"""A token in the environment reaches ctx through agents that hide such variables from their servers."""

import os
import unittest

from lab import others
from lab.model import Call
from lab.team import team_server


@unittest.skipUnless(os.environ.get("ALL_AGENTS"), "needs --all")
class Token(unittest.TestCase):
    def check(self, agent):
        with team_server() as team:
            person = team.founder()

            def push(text):
                (person.project / ".contexo/wiki/entities/ledger.md").write_text(text)
                agent(person, "Share it.", Call("ctx_push", {"no_distill": True}), "Done.")
                return person.ctx("history", "ledger")

            self.assertIn("author", push("Under the stored login.\n"))
            token = team.host.ctx("admin", "token", "--email", "author@example.com", "--name", "author")
            person.ctx("logout")
            person.environment["CONTEXO_TOKEN"] = token.strip()
            self.assertEqual(push("Under the variable.\n").count("author"), 2)

    def test_gemini(self):
        self.check(others.gemini)

    def test_hermes(self):
        self.check(others.hermes)

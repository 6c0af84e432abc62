"""What `ctx init` sets up is what the real agents run."""

import shutil
import unittest

from lab.agents import approve_codex_hooks, as_text, claude, codex, trust_project_in_codex
from lab.model import Call
from lab.person import CTX, Person

WRITE = Call("ctx_write_page", {"slug": "rounding", "type": "concept", "body": "Round half to even."})
READ = Call("ctx_read", {"slug": "rounding"})
BOTH_TURNS = [("claude", "Ask one.", "Answer one."), ("codex", "Ask two.", "Answer two.")]


def set_up(person, *flags):
    person.ctx("init", *flags)
    approve_codex_hooks(person)
    return person


class Personal(unittest.TestCase):
    def assert_both_agents_work(self, person, cwd=None):
        claude(person, "Ask one.", WRITE, "Answer one.", cwd=cwd)
        self.assertTrue((person.project / ".contexo/wiki/concepts/rounding.md").exists())
        turn = codex(person, "Ask two.", READ, "Answer two.", cwd=cwd)
        self.assertIn("Round half to even.", turn.results[0])
        self.assertEqual(person.captured(), BOTH_TURNS)

    def test_in_the_main_checkout(self):
        person = set_up(Person("author"))
        self.assert_both_agents_work(person)
        self.assertEqual(person.run("git", "status", "--porcelain"), "?? .gitignore\n")

    def test_in_a_subfolder(self):
        person = set_up(Person("author"))
        self.assert_both_agents_work(person, person.project / "src")

    def test_in_a_new_linked_worktree(self):
        person = set_up(Person("author"))
        self.assert_both_agents_work(person, person.worktree())

    def test_in_a_subfolder_of_a_worktree(self):
        person = set_up(Person("author"))
        self.assert_both_agents_work(person, person.worktree() / "src")

    def test_in_a_worktree_of_a_bare_repository(self):
        person = Person("author")
        bare = person.project.with_name("billing.git")
        person.run("git", "clone", "--bare", ".", bare)
        person.project = bare
        person.project = worktree = person.worktree()
        set_up(person)
        person.project = bare
        self.assert_both_agents_work(person, worktree)

    def test_from_an_awkward_path_with_another_ctx_on_path(self):
        person = Person("author")
        replace_ctx_with_another_tool(person)
        person.program = person.home / "my tööls/it's here/ctx"
        person.program.parent.mkdir(parents=True)
        shutil.copy(CTX, person.program)
        self.assert_both_agents_work(set_up(person))

    def test_with_the_agents_folders_moved(self):
        person = Person("author")
        person.environment["CLAUDE_CONFIG_DIR"] = str(person.home / "claude")
        person.environment["CODEX_HOME"] = str(person.home / "codex")
        self.assert_both_agents_work(set_up(person))
        self.assertEqual(person.hook_state("codex"), "wired")

    def test_with_local_settings_tracked(self):
        person = Person("author")
        (person.project / ".claude").mkdir()
        (person.project / ".claude/settings.local.json").write_text("{}\n")
        person.commit()
        self.assert_both_agents_work(set_up(person))

    def test_codex_writes_under_its_default_sandbox(self):
        person = set_up(Person("author"))
        turn = codex(person, "Note it.", WRITE, "Noted.", approved_tools=[WRITE.tool])
        self.assertIn("`sandbox_mode` is `read-only`", as_text(turn.requests[0]))
        self.assertTrue((person.project / ".contexo/wiki/concepts/rounding.md").exists())

    def test_codex_asks_before_a_push(self):
        turn = codex(set_up(Person("author")), "Push.", Call("ctx_push", {}), "It needs approval.")
        self.assertIn("approval", turn.results[0])

    def test_codex_hooks_are_reported_until_approved(self):
        person = Person("author")
        self.assertIn("approve", person.ctx("init"))
        codex(person, "Ask one.", "Answer one.")
        self.assertEqual((person.hook_state("codex"), person.captured()), ("needs_approval", []))

        self.assertEqual(approve_codex_hooks(person), 6)
        person.ctx("init")
        codex(person, "Ask two.", "Answer two.")
        self.assertEqual((person.hook_state("codex"), person.captured()), ("wired", BOTH_TURNS[1:]))

    def test_nothing_happens_after_detaching(self):
        person = set_up(Person("author"))
        person.ctx("detach", "--yes")
        turn = claude(person, "Ask one.", "Answer one.")
        codex(person, "Ask two.", "Answer two.")
        self.assertNotIn("mcp__ctx", as_text(turn.requests))
        self.assertEqual(person.captured(), [])


class Shared(unittest.TestCase):
    def teammate(self):
        author = Person("author")
        author.ctx("init", "--shared")
        author.commit()
        teammate = Person("teammate", clone_of=author)
        trust_project_in_codex(teammate)
        self.assertEqual(approve_codex_hooks(teammate), 6)
        return teammate

    def assert_harmless(self, person):
        events = ["--output-format=stream-json", "--verbose", "--include-hook-events"]
        first = claude(person, "Ask one.", "Answer one.", flags=events)
        self.assertIn('"outcome":"success"', first.output)
        self.assertNotIn('"outcome":"error"', first.output)
        for turn in (first, codex(person, "Ask two.", "Answer two.")):
            # A hook that exits 2 blocks the prompt, or makes the model run again.
            self.assertEqual(len(turn.requests), 1)
            self.assertNotIn("no such subcommand", as_text(turn.requests))

    def test_harmless_without_ctx(self):
        teammate = self.teammate()
        teammate.program.unlink()
        self.assert_harmless(teammate)

    def test_harmless_with_another_tool_called_ctx(self):
        teammate = self.teammate()
        replace_ctx_with_another_tool(teammate)
        self.assert_harmless(teammate)

    def test_a_teammate_with_ctx_is_captured(self):
        teammate = self.teammate()
        teammate.ctx("init", "--no-hooks", "--no-mcp")
        claude(teammate, "Ask one.", WRITE, "Answer one.")
        self.assertIn("Round half to even.", codex(teammate, "Ask two.", READ, "Answer two.").results[0])
        self.assertEqual(teammate.captured(), BOTH_TURNS)

    def test_personal_and_shared_hooks_together_record_a_turn_once(self):
        person = set_up(Person("author"))
        person.ctx("init", "--shared")
        trust_project_in_codex(person)
        self.assertEqual(approve_codex_hooks(person), 12)
        claude(person, "Ask one.", "Answer one.")
        codex(person, "Ask two.", "Answer two.")
        self.assertEqual(person.captured(), BOTH_TURNS)


def replace_ctx_with_another_tool(person):
    person.program.unlink()
    person.program.write_text("#!/bin/sh\necho no such subcommand\necho no such subcommand >&2\nexit 2\n")
    person.program.chmod(0o755)

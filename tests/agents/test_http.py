"""The official MCP SDK's client uses `ctx mcp --http`."""

import asyncio
import json
import subprocess
import unittest
from contextlib import asynccontextmanager, contextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import Implementation, ListRootsResult, Root

from lab.person import TIMEOUT_SECONDS, Person

HANDOFF = {
    "summary": "Moved rounding from each line to the total.",
    "thread": "Invoice rounding",
    "handoff": True,
    "state": "The total is done; credit notes are not started.",
    "key_decisions": ["Round once, because lines drifted by a cent."],
    "open_items": ["Round credit notes the same way."],
    "gotchas": ["Yen has no minor unit."],
    "artifacts": [{"ref": "src/invoice.py", "role": "holds the total"}],
    "suggested_first_prompt": "Apply the rounding to credit notes.",
}


@contextmanager
def http_server(person):
    """The URL and the token of a server for the person's project."""
    person.ctx("init", "--no-hooks", "--no-mcp")
    with subprocess.Popen(
        [person.program, "mcp", "--http", "--port", "0"],
        cwd=person.project,
        env=person.environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            url = server.stdout.readline().strip()
            with open(server.stderr.readline().strip().split("the token in ")[1]) as token:
                yield url, token.read().strip()
        finally:
            server.kill()


@asynccontextmanager
async def connect(server, name, workspace=None):
    url, token = server

    async def roots(_):
        return ListRootsResult(roots=[Root(uri=workspace.as_uri())])

    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=TIMEOUT_SECONDS) as http,
        Client(
            streamable_http_client(url, http_client=http),
            client_info=Implementation(name=name, version="1"),
            list_roots_callback=roots if workspace else None,
        ) as client,
    ):
        yield client


def text(result):
    [block] = result.content
    return block.text


class Http(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self):
        # Setting a person up blocks, which debug mode would report.
        asyncio.get_running_loop().set_debug(False)
        self.person = Person("author")
        self.server = self.enterContext(http_server(self.person))

    async def test_a_handoff_is_refused_corrected_and_resumed_by_another_client(self):
        async with connect(self.server, "cursor") as first, connect(self.server, "codex") as second:
            refused = await first.call_tool("save_session", {**HANDOFF, "open_items": ["Fine.", {"a": 1}]})
            stored_early = json.loads(self.person.ctx("ingest", "list", "--json"))
            saved = await first.call_tool("save_session", HANDOFF)
            resumed = await second.call_tool("continue_thread", {"thread": "rounding"})
            snapshot = json.loads(text(await second.call_tool("get_context", {})))

        self.assertTrue(refused.is_error)
        self.assertIn("open_items[1]", text(refused))
        self.assertEqual(stored_early, [])
        self.assertFalse(saved.is_error, text(saved))
        for field in ("state", "suggested_first_prompt"):
            self.assertIn(HANDOFF[field], text(resumed))
        for field in ("key_decisions", "open_items", "gotchas"):
            self.assertIn(HANDOFF[field][0], text(resumed))
        self.assertIn("holds the total", text(resumed))
        self.assertEqual([session["source"] for session in snapshot["sessions"]], ["cursor"])

    async def test_each_client_gets_its_own_worktree_and_never_another_project(self):
        worktree, stranger = self.person.worktree(), Person("stranger")
        stranger.ctx("init", "--no-hooks", "--no-mcp")
        cases = [(worktree, worktree), (None, self.person.project), (stranger.project, self.person.project)]
        for workspace, expected in cases:
            async with connect(self.server, "cursor", workspace) as client:
                snapshot = json.loads(text(await client.call_tool("get_context", {"scope": "git"})))
            self.assertEqual(snapshot["meta"]["root"], str(expected))

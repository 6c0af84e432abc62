"""The official MCP SDK's client uses everything that the server lists."""

import asyncio
import unittest

from mcp import Client, StdioServerParameters

from lab.agents import claude
from lab.person import Person
from lab.team import team_server

SOURCE = "2027-01-04-rounding-reasoning"

# Columns: tool, arguments, text expected in the result. A tool that is listed needs a row.
CALLS = [
    (
        "ctx_write_page",
        {
            "slug": "rounding",
            "type": "concept",
            "body": "Round once.",
            "tags": ["money"],
            "files": ["src/invoice.py:1-2"],
        },
        "It cites src/invoice.py:1-2",
    ),
    ("ctx_why", {"path": "src/invoice.py", "line": 2}, "Round once."),
    ("ctx_search", {"query": "rounded once"}, 'ctx_read(slug="rounding", type="concept")'),
    ("ctx_generate", {}, "no_distill"),
    ("ctx_migrate", {}, "Nothing to migrate"),
    ("ctx_read", {"slug": "rounding"}, "Round once."),
    ("ctx_capture_session", {}, "How do we round?"),
    ("ctx_push", {}, "<PUSH_PAUSED"),
    ("ctx_write_page", {"slug": SOURCE, "type": "source", "body": "Lines drifted."}, SOURCE),
    ("ctx_push", {"distill_done": True, "source_slug": SOURCE}, "Pushed 2"),
    (
        "ctx_write_page",
        {"slug": "rounding", "type": "concept", "body": "Round once. Half to even."},
        "rounding",
    ),
    ("ctx_push", {"no_distill": True, "message": "Say which way"}, "Pushed 1"),
    ("ctx_history", {"slug": "rounding"}, "Say which way"),
    ("ctx_diff", {"slug": "rounding"}, "Half to even."),
    ("ctx_evolution", {"slug": "rounding"}, "Say which way"),
    ("ctx_pull", {"full": True}, "up to date"),
    ("ctx_status", {}, "billing"),
    ("get_context", {}, "def total(lines)"),
    ("save_session", {"summary": "Chose half to even.", "thread": "Rounding"}, "rev 1"),
    (
        "ingest_context",
        {
            "ctxfile_ingest_schema": "2",
            "source": {"harness": "custom:sdk"},
            "session": {"summary": "Checked the ledger.", "thread": "rounding"},
        },
        '"action":"created"',
    ),
    ("list_threads", {}, "2 session(s)"),
    ("continue_thread", {"thread": "round"}, "Chose half to even."),
]

# Columns: resource or template, the address to read, text expected in it. Each one listed needs a row.
READS = [
    ("ctx://index", "ctx://index", "rounding"),
    ("ctx://tags", "ctx://tags", "money"),
    ("ctx://wiki/{slug}", "ctx://wiki/rounding", "Round once."),
    ("ctx://raw/{slug}", f"ctx://raw/{SOURCE}", "Lines drifted."),
    ("ctx://search?q={q}&type={type}&tag={tag}", "ctx://search?q=drifted&type=source&tag=", SOURCE),
]


def connect(person):
    server = StdioServerParameters(
        command=str(person.program), args=["mcp"], env=person.environment, cwd=person.project
    )
    return Client(server)


class Sdk(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self):
        # Setting a person up blocks, which debug mode would report.
        asyncio.get_running_loop().set_debug(False)

    async def test_every_tool_is_called_and_every_resource_read(self):
        person = self.enterContext(team_server()).founder()
        claude(person, "How do we round?", "Once.")

        async with connect(person) as client:
            tools = {tool.name for tool in (await client.list_tools()).tools}
            results = [await client.call_tool(tool, arguments) for tool, arguments, _ in CALLS]
            listed = {str(resource.uri) for resource in (await client.list_resources()).resources}
            listed |= {
                each.uri_template for each in (await client.list_resource_templates()).resource_templates
            }
            contents = [(await client.read_resource(address)).contents for _, address, _ in READS]

        self.assertEqual(tools, {tool for tool, _, _ in CALLS})
        for (tool, _, expected), result in zip(CALLS, results, strict=True):
            [block] = result.content
            self.assertFalse(result.is_error, f"{tool}: {block.text}")
            self.assertIn(expected, block.text, tool)
        self.assertEqual(listed, {name for name, _, _ in READS})
        for (name, _, expected), [content] in zip(READS, contents, strict=True):
            self.assertIn(expected, content.text, name)

    async def test_every_prompt_names_its_tool(self):
        person = Person("author")
        person.ctx("init")
        async with connect(person) as client:
            names = [prompt.name for prompt in (await client.list_prompts()).prompts]
            texts = [(await client.get_prompt(name)).messages[0].content.text for name in names]
        self.assertEqual(names, ["load-context", "ctx-save", "ctx-continue"])
        for text, tool in zip(texts, ["get_context", "save_session", "continue_thread"], strict=True):
            self.assertIn(tool, text)

    async def test_no_tools_outside_a_project(self):
        async with connect(Person("author")) as client:
            tools = (await client.list_tools()).tools
        self.assertEqual(tools, [])

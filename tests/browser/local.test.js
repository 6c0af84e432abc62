// The journeys through `ctx ui`. They share one project, and those that change it come last.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";

import { Lab, confirm, follow, isUsable, lacks, press, shows, write } from "./lab.js";
import { EMPTY_VIEWS, LOCAL_VIEWS, project } from "./scene.js";

const lab = new Lab();
after(() => lab.close());
const { dev, reviewer } = await project(lab);
const address = await lab.ui(dev);
const page = await lab.tab(address);
const region = (name) => page.getByRole("region", { name });
const titles = () => page.locator(".row-title").allTextContents();

test("every view is accessible, in light and dark, wide and narrow", async () => {
  for (const url of Object.values(LOCAL_VIEWS)) {
    await page.goto(url);
    await isUsable(page);
  }
});

test("an empty project says what to do first", async () => {
  const newcomer = lab.person("newcomer");
  newcomer.ctx("init");
  const empty = await lab.tab(await lab.ui(newcomer));
  await shows(empty, "What to do first", "ctx new SLUG");
  for (const url of Object.values(EMPTY_VIEWS)) {
    await empty.goto(url);
    await isUsable(empty);
  }
});

test("the overview has the exact brief, the chart, what waits, and each agent's health", async () => {
  await page.goto("/");
  const brief = await region("What the next agent will be told").locator("pre").textContent();
  assert.equal(brief.trimEnd(), dev.ctx("brief").trimEnd());
  assert.match(
    await page.locator(".chart figcaption").innerText(),
    /Claude Code \d+\s+Codex \d+\s+Cursor \d+/,
  );
  const waiting = await region("Waiting for you").innerText();
  assert.match(
    waiting,
    /In conflict 1\s+Free trials.*Stale 1\s+Webhook retries.*Unpushed 1\s+Idempotency keys/s,
  );

  const agent = (name) =>
    region("Agents")
      .getByRole("listitem")
      .filter({ has: page.getByText(name, { exact: true }) });
  const [problem] = JSON.parse(dev.attempt("ctx", ["doctor", "--json"]).stdout).problems;
  assert.ok((await agent("Codex").innerText()).toLowerCase().includes(problem.message.toLowerCase()));
  assert.match(await agent("Claude Code").innerText(), /wired/);
  assert.equal(await agent("Claude Code").getByRole("button").count(), 0);
  await agent("Gemini CLI").getByRole("button", { name: "Copy" }).click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  assert.equal(
    await page.evaluate(() => navigator.clipboard.readText()),
    dev.ctx("ingest", "prompt", "gemini").trimEnd(),
  );
});

test("search follows the keys, with filters, and needs no mouse", async () => {
  await page.goto("/threads");
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("/")]);
  await page.locator("[type=search]:focus").waitFor();
  await page.keyboard.type("backof");
  await page.locator(".results .row-title", { hasText: "Webhook retries" }).waitFor();
  await page.getByRole("searchbox").fill("outage webhooks");
  await page.locator("mark", { hasText: "outage" }).waitFor();
  await page.getByLabel("Tag").fill("stripe");
  await page.waitForURL(/tag=stripe/);
  assert.deepEqual((await titles()).sort(), ["Idempotency keys", "Stripe"]);
  await page.getByLabel("Tag").fill("");
  await page.getByLabel("Type").selectOption("session");
  await page.getByLabel("Agent").selectOption("claude");
  await page.waitForURL(/type=session&agent=claude$/);
  await page.getByRole("searchbox").focus();
  for (const key of ["ArrowDown", "ArrowDown", "ArrowUp"]) await page.keyboard.press(key);
  await page.keyboard.press("Enter");
  await page.waitForURL(/id=7c1e52a0&turn=1/);
  await shows(page, "Webhooks were lost");
});

test("search, paging and editing work without JavaScript", async () => {
  const plain = await lab.tab(address, { javaScriptEnabled: false });
  await follow(plain, "Search");
  await plain.getByRole("searchbox").fill("webhooks");
  await press(plain, "Search");
  await follow(plain, "Next");
  await shows(plain, "Page 2 of");
  await plain.goto("/pages/entity/stripe/edit");
  await plain.getByRole("textbox").fill("# Stripe\n\nSee [[money]].\n");
  await press(plain, "Save");
  await shows(plain, "See money.", "modified");
});

test("a page has its prose, code, reasoning and neighbours", async () => {
  await page.goto("/pages");
  await follow(page, "tax", page.getByRole("navigation", { name: "Tags" }));
  assert.deepEqual(await titles(), ["Money is integer cents"]);
  await follow(page, "Money is integer cents");
  assert.equal(await page.locator("article pre .keyword").first().textContent(), "def");
  assert.equal(await page.locator("article td").first().textContent(), "EUR");
  await shows(page, "Pushed by reviewer", "billing/invoice.py:4-8 is current", "return net + int(tax)");
  assert.match(await region("The reasoning behind it").innerText(), /round the total once/);
  const names = async (name) =>
    (await page.getByRole("list", { name, exact: true }).getByRole("link").allTextContents()).sort();
  assert.deepEqual(await names("Links"), ["Refunds", "Stripe", "Why totals were off by a cent"]);
  assert.deepEqual(await names("Backlinks"), [
    "Free trials",
    "Refunds",
    "Should we keep our own ledger?",
    "Stripe",
  ]);
  assert.equal(await page.locator(".graph path").count(), 7);
  await follow(page, "refunds", page.getByRole("article"));
  await shows(page, "A refund is a credit note");

  await page.goto("/pages/concept/webhook-retries");
  await shows(page, "code changed", "if failures >= 8");
  write(path.join(dev.project, "billing/retry.py"), "");
  await page.reload();
  await shows(page, "code gone");
});

test("history shows each version's changes by section, and what is not pushed", async () => {
  await page.goto("/pages/concept/money");
  await follow(page, "History");
  const rules = page.locator(".change", { hasText: "Rules" });
  assert.match(await rules.locator("ins").textContent(), /as the tax office does/);
  await shows(page, "Currencies without cents unchanged");
  await follow(page, "dev,");
  await shows(page, "Rules added");
  await page.goto("/pages/concept/idempotency/history");
  await shows(page, "Not pushed yet", "Keys are kept for 30 days.");
});

test("an edit keeps the file's bytes, and never overwrites a newer file", async () => {
  write(dev.file("windows"), "\uFEFF\r\n# Windows\r\n\r\nOne\r\n\r\nTwo\n\r\nThree");
  const retype = async (before, after) => {
    await page
      .getByRole("textbox")
      .fill((await page.getByRole("textbox").inputValue()).replace(before, after));
  };
  await page.goto("/pages/concept/windows");
  await follow(page, "Edit");
  await retype("One", "Uno\nÉin");
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Control+s")]);
  assert.equal(dev.read("windows"), "\uFEFF\r\n# Windows\r\n\r\nUno\r\nÉin\r\n\r\nTwo\n\r\nThree");

  await follow(page, "Edit");
  await retype("Uno", "Mine");
  dev.edit("windows", "Three", "Newer");
  const newer = dev.read("windows");
  await press(page, "Save");
  await shows(page, "Nothing was saved");
  assert.equal(dev.read("windows"), newer);
  await isUsable(page);
  await press(page, "Save");
  assert.equal(dev.read("windows"), newer.replace("Uno", "Mine"));
});

test("a page is removed, and brought back", async () => {
  const text = dev.read("refunds");
  await page.goto("/pages/concept/refunds");
  await confirm(page, "Remove", "Remove the page");
  assert.ok(!fs.existsSync(dev.file("refunds")));
  assert.match(dev.ctx("status"), /removed.*refunds/);
  await press(page, "Undo");
  assert.equal(dev.read("refunds"), text);
});

test("a conflict is resolved side by side, and never over a newer file", async () => {
  await page.goto("/");
  await follow(page, "Free trials", region("Waiting for you"));
  const [ours, theirs] = await Promise.all(
    [".ours", ".theirs"].map((side) => page.locator(side).boundingBox()),
  );
  assert.ok(ours.y === theirs.y && ours.x < theirs.x);
  await page.getByLabel("Reword it").check();
  await page.getByRole("textbox").fill("Trials last a month.");
  dev.edit("trials", "first invoice", "opening invoice");
  const newer = dev.read("trials");
  await press(page, "Save the page");
  await shows(page, "Nothing was saved", "Trials last a month.");
  assert.equal(dev.read("trials"), newer);

  await page.getByLabel("Keep theirs").check();
  await press(page, "Save the page");
  assert.match(
    dev.read("trials"),
    /## Length\n\nTrials last 30 days for annual plans, and 7 otherwise.\n\n.*opening/s,
  );
  dev.ctx("push", "--yes");
});

test("a conflict that a push met is fetched and resolved", async () => {
  reviewer.edit("refunds", "60 days", "90 days");
  reviewer.ctx("push", "--yes");
  dev.edit("refunds", "60 days", "45 days");
  assert.notEqual(dev.attempt("ctx", ["push", "--yes"]).status, 0);
  await page.goto("/pages/concept/refunds");
  await follow(page, "Resolve the conflict");
  await press(page, "Pull now");
  await page.getByLabel("Keep both").check();
  await press(page, "Save the page");
  assert.match(dev.read("refunds"), /Within 45 days.\nWithin 90 days.\n$/);
  dev.ctx("push", "--yes");
});

test("a session has its turns, its provenance and what it was told, and can be deleted", async () => {
  const start = { hook_event_name: "SessionStart", session_id: "long", cwd: dev.project, source: "startup" };
  dev.run("ctx", ["recall", "hook", "--agent", "claude"], JSON.stringify(start));
  dev.chat(
    "long",
    Array.from({ length: 45 }, (_, at) => [`Question ${at + 1}?`, "Answer.", "billing/tax.py"]),
  );
  await page.goto("/sessions");
  await follow(page, "Question 1?");
  await shows(page, "parsed", "Question 20?", "billing/tax.py", "What ctx told it", "The brief");
  await lacks(page, "Question 21?");
  await page.goto("/session?id=long&turn=41");
  await shows(page, "Question 41?", "Page 3 of 3");
  await confirm(page, "Delete", "Delete the session");
  await lacks(page, "Question 1?");
  assert.doesNotMatch(dev.ctx("sessions", "list"), /Question/);
});

test("a thread has its handoff and its reports their revisions, and it can be closed and deleted", async () => {
  await page.goto("/threads");
  await follow(page, "Usage-based pricing");
  assert.match(await region("The latest handoff").innerText(), /Downgrades are not started/);
  await shows(page, "Sketched the usage meter.", "ctx continue 'Usage-based pricing'");
  await follow(page, "Open the session", region("The latest handoff"));
  await shows(page, "agent-reported", "Its handoff", "The sandbox clock");
  await follow(page, "Revision 1");
  await shows(page, "Prorate plan changes by the second.");
  await lacks(page, "The sandbox clock");

  await follow(page, "Usage-based pricing");
  await press(page, "Close");
  await shows(page, "closed");
  await confirm(page, "Delete", "Delete the thread");
  await shows(page, "No threads here");
  assert.doesNotMatch(dev.ctx("ingest", "list"), /usage meter|Upgrades/);
  assert.deepEqual(page.faults, []);
});

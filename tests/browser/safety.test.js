// What people and agents wrote stays text, and other sites get nowhere.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";

import { Lab, lacks, shows, write } from "./lab.js";
import { teamServer } from "./scene.js";

const lab = new Lab();
after(() => lab.close());
let othersPage = "";
const other = await lab.otherSite(() => othersPage);

/** Markup that would leave any attribute or element that it is put in. `place` says where it was written. */
const markup = (place) => `"'></title></textarea></pre><script>alert(1)</script><img id=${place} src=x>`;
const yaml = (place) => JSON.stringify(markup(place));

const server = await teamServer(lab);
const dev = server.logIn(lab.person("dev"), markup("name"));
write(path.join(dev.project, "view.html"), `<p>\n${markup("code")}\n</p>\n`);
write(
  dev.file("tricky"),
  `---
author: ${yaml("author")}
agent: ${yaml("agent")}
tags: [${yaml("tag")}]
reasoning_summary: ${yaml("summary")}
related: [neighbour]
---
# ${markup("title")}

## ${markup("heading")}

Needle ${markup("body")}

<iframe src="${other.url}/frame"></iframe>

[a link](javascript:alert(1)) ![a diagram](${other.url}/image.png)
`,
);
write(dev.file("neighbour"), "[[tricky]]\n");
dev.ctx("cite", "tricky", "view.html:1-3");
dev.ctx("remote", "set-repo", "tricky");
dev.ctx("push", "--yes");
dev.ctx("invite", "mint", "--label", markup("label"));
write(
  dev.file("conflict"),
  `<<<<<<< yours, not pushed\n${markup("ours")}\n=======\n${markup("theirs")}\n>>>>>>> theirs, from the remote\n`,
);
dev.chat("chat", [[`Needle ${markup("prompt")}`, `${markup("reply")} ![](${other.url}/reply.png)`]]);
dev.report("codex", {
  session_id: "report",
  thread: markup("thread"),
  summary: markup("digest"),
  open_items: [markup("item")],
  transcript: markup("transcript"),
});
const address = await lab.ui(dev);
const local = await lab.tab(address);
const team = await lab.signIn(server.url, dev.token);

async function staysText(page, views) {
  for (const [url, ...places] of views) {
    const reply = await page.goto(url);
    assert.match(reply.headers()["content-security-policy"], /^default-src 'none'(?!.*(unsafe|\*))/);
    await shows(page, ...places.map((place) => `<script>alert(1)</script><img id=${place} src=x>`));
    assert.equal(await page.locator("body :is(script, img, iframe), a[href^=javascript]").count(), 0, url);
  }
  await page.getByRole("searchbox").fill("needle body");
  await page.locator(".results mark").first().waitFor();
  await shows(page, "<img id=body");
  assert.equal(await page.locator("body :is(script, img)").count(), 0);
  assert.deepEqual([page.faults, other.requests], [[], []]);
}

const inPage = ["title", "heading", "body", "tag", "author", "agent", "summary"];
const query = encodeURIComponent(markup("query"));

test("script in a page, title, tag, author or turn stays text in ctx ui", () =>
  staysText(local, [
    ["/", "title", "prompt"],
    ["/pages", "title", "tag", "summary"],
    [`/pages?tag=${query}`, "query"],
    ["/pages/concept/tricky", ...inPage, "code", "name"],
    ["/pages/concept/neighbour", "title"],
    ["/pages/concept/tricky/history", "body", "name"],
    ["/pages/concept/tricky/edit", ...inPage],
    ["/pages/concept/conflict/resolve", "ours", "theirs"],
    ["/sessions", "prompt", "thread"],
    ["/session?id=chat", "prompt", "reply"],
    ["/session?id=report", "digest", "item", "transcript"],
    [`/session?id=${query}`, "query"],
    ["/threads", "thread"],
    [`/thread?title=${encodeURIComponent(markup("thread"))}`, "thread", "digest", "item"],
    [`/search?q=${query}`],
  ]));

test("and on the team server", () =>
  staysText(team, [
    ["/", "name"],
    ["/repos/tricky/pages", "title", "tag"],
    ["/repos/tricky/pages/concept/tricky", ...inPage, "name"],
    ["/repos/tricky/pages/concept/tricky/history", "body", "name"],
    ["/repos/tricky/members", "name"],
    ["/repos/tricky/invites", "label"],
    [`/repos/tricky/search?q=${query}`],
  ]));

test("the policy stops a script that got into the page", async () => {
  const page = await lab.tab(address);
  await assert.rejects(page.addScriptTag({ content: "document.title = 'ran'" }), /Content Security Policy/);
  assert.notEqual(await page.title(), "ran");
});

test("the token is traded for a cookie that no script can read, and nobody gets in without", async () => {
  const page = await lab.tab(address);
  assert.equal(new URL(page.url()).search, "");
  assert.equal(await page.evaluate(() => document.cookie), "");
  await page.context().clearCookies();
  assert.equal((await page.goto("/pages")).status(), 401);
  await shows(page, "Open the link in your terminal");
  await lacks(page, "tricky");
});

test("another site's form changes nothing, though the browser is signed in", async () => {
  const forms = [
    [local, `${new URL(address).origin}/pages/concept/neighbour/remove`],
    [team, `${server.url}/repos`],
  ];
  for (const [page, action] of forms) {
    othersPage = `<form method="post" action="${action}"><button name="id" value="forged">Go</button></form>`;
    await page.goto(other.url);
    await Promise.all([page.waitForEvent("load"), page.getByRole("button").click()]);
    await shows(page, "another site");
  }
  assert.ok(fs.existsSync(dev.file("neighbour")));
  await team.goto("/");
  await lacks(team, "forged");
});

// The journeys through the team server's pages.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { Lab, confirm, follow, isUsable, lacks, press, shows } from "./lab.js";
import { TEAM_VIEWS, team } from "./scene.js";

const lab = new Lab();
after(() => lab.close());
const { url, logIn, dev, reviewer } = await team(lab);
const page = await lab.signIn(url, dev.token);
const row = (text) => page.getByRole("listitem").filter({ hasText: text });

test("every view is accessible, in light and dark, wide and narrow", async () => {
  for (const view of Object.values(TEAM_VIEWS)) {
    await page.goto(view);
    await isUsable(page);
  }
});

test("a token signs a person in, on the way to the page that they asked for", async () => {
  const visitor = await lab.signIn(url + TEAM_VIEWS.page, "ctxp_mistyped");
  await shows(visitor, "Sign in to ctx");
  assert.equal(await visitor.getByRole("alert").count(), 1);
  await isUsable(visitor);
  await visitor.getByLabel("A token").fill(` ${reviewer.token} `);
  await press(visitor, "Sign in with the token");
  await shows(visitor, "Money is integer cents");
  await press(visitor, "Sign out");
  await visitor.goto(TEAM_VIEWS.page);
  await lacks(visitor, "Money is integer cents");
});

test("from a repo to its pages, history, search and activity", async () => {
  await page.goto("/");
  await shows(page, "8 pages", "last pushed by reviewer");
  await follow(page, "billing-api");
  await follow(page, "Money is integer cents");
  await shows(page, "Pushed by reviewer", "round the total once", "billing/invoice.py:4-8", "Free trials");
  await follow(page, "History");
  assert.match(await page.locator("ins").textContent(), /as the tax office does/);

  reviewer.edit("refunds", "60 days", "a fortnight");
  reviewer.ctx("push", "--yes");
  await follow(page, "Search");
  await page.getByRole("searchbox").pressSequentially("fortni");
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
  await shows(page, "Within a fortnight.");
  await follow(page, "Activity");
  await shows(page, "reviewer@example.com pushed 3 pages", "reviewer@example.com joined as writer");
});

test("an owner invites, changes a role and removes a member", async () => {
  const invite = async (email) => {
    await page.goto(TEAM_VIEWS.invites);
    await page.getByLabel("Their e-mail address").fill(email);
    await page.getByLabel("Role").selectOption("reader");
    await press(page, "Make an invite");
    return (await page.locator(".copyable pre").textContent()).split(" ");
  };
  const [program, ...words] = await invite("auditor@example.com");
  await isUsable(page);
  lab.person("auditor").run(program, [...words, "--email", "auditor@example.com"]);

  const [, , key] = await invite("guest@example.com");
  const guest = await lab.signIn(url, logIn(lab.person("guest")).token);
  await isUsable(guest);
  await guest.getByLabel("Invite key").fill(key);
  await press(guest, "Join");
  await follow(guest, "Members");
  assert.equal(await guest.getByRole("combobox").count(), 0);
  assert.equal((await guest.goto(TEAM_VIEWS.invites)).status(), 403);

  await invite("mistake@example.com");
  await press(page, "Revoke", row("mistake@example.com"));
  assert.doesNotMatch(dev.ctx("invite", "list"), /mistake/);

  await follow(page, "Members");
  await page.getByLabel("Role of auditor@example.com").selectOption("writer");
  await press(page, "Change", row("auditor@example.com"));
  assert.match(dev.ctx("members"), /auditor@example.com.*writer|writer.*auditor@example.com/);
  await confirm(page, "Remove", "Remove the member", row("guest@example.com"));
  assert.equal((await guest.goto(TEAM_VIEWS.page)).status(), 403);
  await confirm(page, "Leave", "Leave the repo");
  await shows(page, "That did not work", "owner");
});

test("a person starts a repo, makes a token and revokes it", async () => {
  await page.goto("/");
  await page.getByLabel("Name").fill("storefront");
  await press(page, "Start");
  await shows(page, "No pages yet", "ctx remote set-repo storefront");

  await follow(page, "dev", page.getByRole("banner"));
  await page.getByLabel("What it is for").fill("nightly build");
  await press(page, "Make a token");
  const headers = { authorization: `Bearer ${await page.locator(".copyable pre").textContent()}` };
  assert.equal((await fetch(`${url}/v1/me`, { headers })).status, 200);
  await confirm(page, "Revoke", "Revoke it", row("nightly build"));
  assert.equal((await fetch(`${url}/v1/me`, { headers })).status, 401);
  assert.deepEqual(page.faults, []);
});

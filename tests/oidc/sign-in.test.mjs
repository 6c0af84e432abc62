// Signing in through a real provider, with each request served by another replica than the last.

import assert from "node:assert/strict";
import { createHmac, createPublicKey } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { Browser } from "./browser.mjs";
import { Deployment, Machine, cleanUp } from "./deployment.mjs";
import { CLIENT_SECRET, jwt, newKey, startProvider } from "./provider.mjs";

const PAGE = ".contexo/wiki/concepts/billing.md";
/** `team` allows one domain. `closed` allows none, has no client secret, and gets tokens signed with a curve. */
let provider, team, closed, owner;

before(async () => {
  [team, closed] = [await Deployment.reserve(), await Deployment.reserve()];
  const redirect = ({ url }) => ({ redirect_uris: [`${url}/auth/callback`] });
  provider = await startProvider({
    team: { ...redirect(team), client_secret: CLIENT_SECRET },
    closed: { ...redirect(closed), token_endpoint_auth_method: "none", id_token_signed_response_alg: "ES256" },
  });
  const client = (id) => ({ CONTEXO_OIDC_ISSUER: provider.url, CONTEXO_OIDC_CLIENT_ID: id });
  await closed.start({ ...client("closed"), CONTEXO_OIDC_TRUST_EMAIL: "1" });
  await team.start({
    ...client("team"),
    CONTEXO_OIDC_CLIENT_SECRET: CLIENT_SECRET,
    CONTEXO_ALLOWED_DOMAINS: "example.com",
    CONTEXO_DATABASE_URL: process.env.CTX_TEST_DATABASE_URL ?? "",
  });
  owner = new Machine();
  mkdirSync(join(owner.project, PAGE, ".."), { recursive: true });
  writeFileSync(join(owner.project, PAGE), "Trials last 7 days.\n");
  await throughBrowser(owner, ["login"], person("owner", "owner@example.com"));
  await owner.ctx("remote", "set-repo", "acme");
  await owner.ctx("push");
});

after(() => {
  [team, closed, provider].forEach((service) => service?.close());
  cleanUp();
});

/** Tells the provider about someone, and returns their subject. */
function person(subject, email, claims = { email_verified: true }) {
  provider.people.set(subject, { email, name: subject, ...claims });
  return subject;
}

/** The page that a fresh browser ends on. */
const visit = (subject, { url } = team) => new Browser().signIn(`${url}/auth/start`, subject);

async function begin(machine, words) {
  const run = machine.start(...words, "--server", team.url, "--no-browser");
  const [, url, code] = await run.said(/(http\S+\/auth\/cli\/\w+)\n.*: ([A-Z-]{9})\n/);
  return { run, url, code };
}

/** Runs a command that signs in, with a browser that shares nothing with its machine. */
async function throughBrowser(machine, words, subject) {
  const [{ run, url, code }, browser] = [await begin(machine, words), new Browser()];
  if ((await browser.signIn(url, subject)).status === 200) await browser.open(url, { form: { code } });
  return run.done;
}

const invite = async (...flags) => (await owner.ctx("invite", "mint", ...flags)).match(/ctxi_\S+/)[0];
const users = async ({ operator } = team) => JSON.parse(await operator.ctx("admin", "users", "--json"));
const post = (route, body) => fetch(`${team.url}/v1/auth/${route}`, { method: "POST", body: JSON.stringify(body) });

function assertPage(page, status, pattern) {
  assert.match(page.text, pattern);
  assert.equal(page.status, status);
}

test("only a verified address at an allowed domain gets an account by itself", async () => {
  const known = (await users()).length;
  const refused = [
    ["guest@other.test", { email_verified: true }, /has no account here/],
    ["guest@example.com.other.test", { email_verified: true }, /has no account here/],
    ["guest@sub.example.com", { email_verified: true }, /has no account here/],
    ["guest@example.com", { email_verified: false }, /has not verified/],
    ["guest@example.com", {}, /has not verified/],
    ["owner@example.com", { email_verified: false }, /has not verified/],
    [undefined, {}, /no e-mail address/],
  ];
  for (const [email, claims, pattern] of refused) assertPage(await visit(person("guest", email, claims)), 403, pattern);
  assert.equal((await users()).length, known);
  assertPage(await visit(person("staff", "Staff@EXAMPLE.com", { email_verified: "true" })), 200, /You are staff/);
});

test("by default nobody gets an account, and the operator's user takes over theirs", async () => {
  assertPage(await visit(person("first", "first@example.com"), closed), 403, /has no account here/);
  await closed.operator.ctx("admin", "token", "--email", "first@example.com");
  assertPage(await visit(person("first", "first@example.com", { email_verified: false }), closed), 403, /has not verified/);
  assertPage(await visit(person("first", "first@example.com", {}), closed), 200, /You are first/);
  assert.equal((await users(closed)).length, 1);
});

test("a newcomer joins with one command, and an invite alone makes no account", async () => {
  const [key, newcomer] = [await invite("--role", "reader", "--uses", "1"), new Machine()];
  assert.equal((await post("register", { key, email: "bypass@example.com" })).status, 403);
  const { code, text } = await throughBrowser(newcomer, ["join", key], person("contractor", "contractor@other.test"));
  assert.match(text, /as contractor <contractor@other.test>[^]*Joined acme as reader[^]*Pulled 1 page/);
  assert.equal(code, 0);
  assert.equal(readFileSync(join(newcomer.project, PAGE), "utf8"), "Trials last 7 days.\n");

  const second = await throughBrowser(new Machine(), ["join", key], person("friend", "friend@other.test"));
  assert.match(second.text, /has been used/);
  assert.equal(second.code, 1);
});

test("an invite does not let an unverified address claim an account", async () => {
  const impostor = person("impostor", "owner@example.com", { email_verified: false });
  assert.match((await throughBrowser(new Machine(), ["join", await invite()], impostor)).text, /has an account already/);

  const squatter = new Machine();
  await throughBrowser(squatter, ["join", await invite()], person("squatter", "chief@example.com", { email_verified: false }));
  assert.match(await owner.ctx("members"), /chief@example.com.*unverified/);
  assertPage(await visit(person("chief", "chief@example.com")), 200, /You are chief/);
  await assert.rejects(squatter.ctx("pull"), /did not accept the token/);
  assertPage(await visit("squatter"), 403, /has not verified/);
});

test("a person is their subject, whatever becomes of their address", async () => {
  assertPage(await visit(person("mover", "before@example.com")), 200, /before@example.com/);
  const known = (await users()).length;
  assertPage(await visit(person("mover", "after@other.test")), 200, /after@other.test/);
  assertPage(await visit(person("mover", "owner@example.com")), 200, /after@other.test/);
  assertPage(await visit(person("successor", "after@other.test")), 409, /belongs to another person/);
  await team.operator.ctx("admin", "unlink", "--email", "after@other.test");
  assertPage(await visit("successor"), 200, /You are successor/);
  assert.equal((await users()).length, known);
});

test("replicas that did not begin a login finish it, and only with the terminal's code", async () => {
  const [machine, browser] = [new Machine(), new Browser()];
  const { run, url, code } = await begin(machine, ["login"]);
  const callback = await browser.signIn(url, "owner", "/auth/callback");
  await team.replaceReplicas();
  const form = await browser.open(callback.url);
  assertPage(form, 200, /asks to act as owner/);
  assert.ok(!form.text.includes(code.slice(0, 4)));
  assertPage(await browser.open(url, { form: { code: "AAAA-AAAA" } }), 400, /not the code/);
  assertPage(await new Browser().open(url, { form: { code } }), 400, /start again/);
  assertPage(await browser.open(url, { form: { code: ` ${code.toLowerCase()} ` } }), 200, /You are logged in/);
  assert.match((await run.done).text, /Logged in to .* as owner/);
  assertPage(await browser.open(url), 410, /used already/);

  // No token that is minted from this one outlasts it.
  const lifetime = (token) => token.expires_at - token.created_at;
  const { token } = JSON.parse(await machine.ctx("auth", "status", "--json"));
  await machine.ctx("token", "renew");
  const renewed = JSON.parse(await machine.ctx("auth", "status", "--json")).token;
  assert.ok(lifetime(token) > 89 * 86400 && renewed.id !== token.id);
  assert.equal(renewed.expires_at, token.expires_at);
});

test("a terminal's token is given once, and its label stays text", async () => {
  const [offer, browser] = [await (await post("logins", { label: "<script>" })).json(), new Browser()];
  const claim = async () => (await post("logins/claim", { secret: offer.secret })).status;
  assertPage(await browser.signIn(offer.url, "owner"), 200, /&#60;script&#62;/);
  assert.equal(await claim(), 204);
  await browser.open(offer.url, { form: { code: offer.code } });
  assert.deepEqual((await Promise.all([claim(), claim(), claim()])).sort(), [201, 410, 410]);
});

test("the provider's answer works once, and only in the browser that asked", async () => {
  const [browser, other] = [new Browser(), new Browser()];
  const { url } = await browser.signIn(`${team.url}/auth/start`, "owner", "/auth/callback");
  await other.signIn(`${team.url}/auth/start`, "owner", "/auth/callback");
  assertPage(await other.open(url), 400, /another browser/);
  assertPage(await browser.open(url), 200, /You are owner/);
  assertPage(await browser.open(url), 400, /used already/);
  for (const replica of team.replicas) assert.ok(!replica.text.includes(new URL(url).searchParams.get("code")));
});

test("declining at the provider ends the terminal's wait", async () => {
  const [{ run, url }, browser] = [await begin(new Machine(), ["login"]), new Browser()];
  assertPage(await browser.open(`${(await browser.open(url)).url}/abort`), 403, /access_denied/);
  assert.match((await run.done).text, /did not sign you in/);
});

test("an ID token that is not for this sign-in is refused", async (context) => {
  context.after(() => (provider.forge = null));
  const changed = (change) => (header, claims) => jwt(header, { ...claims, ...change }, provider.key);
  const publicKey = createPublicKey(provider.key).export({ format: "der", type: "pkcs1" });
  const forgeries = {
    nonce: changed({ nonce: "another" }),
    "no nonce": changed({ nonce: undefined }),
    audience: changed({ aud: "closed" }),
    party: changed({ aud: ["team", "closed"], azp: "closed" }),
    "a second audience, and no party": changed({ aud: ["team", "closed"], azp: undefined }),
    issuer: changed({ iss: "https://other.test" }),
    expired: changed({ exp: 1 }),
    "another subject than the profile's": changed({ sub: "staff" }),
    "another key": (header, claims) => jwt(header, claims, newKey()),
    unsigned: (header, claims) => jwt({ ...header, alg: "none" }, claims, () => Buffer.of()),
    "the public key as a shared one": (header, claims) =>
      jwt({ ...header, alg: "HS256" }, claims, (text) => createHmac("sha256", publicKey).update(text).digest()),
  };
  for (const [name, forge] of Object.entries(forgeries)) {
    provider.forge = forge;
    assert.equal((await visit("owner")).status, 502, name);
  }
  provider.forge = changed({ email: "owner@example.com", email_verified: true, name: "from the token" });
  assertPage(await visit("owner"), 200, /You are from the token/);
});

test("an address that the token does not call verified is looked up", async (context) => {
  context.after(() => (provider.forge = null));
  const thin = { email: "thin@example.com", aud: ["team", "a project"], azp: "team" };
  provider.forge = (header, claims) => jwt(header, { ...claims, ...thin }, provider.key);
  assertPage(await visit(person("thin", thin.email)), 200, /You are thin/);
});

test("a blocked person loses their session and cannot sign in", async () => {
  const browser = new Browser();
  assertPage(await browser.signIn(`${team.url}/auth/start`, person("leaver", "leaver@example.com")), 200, /You are leaver/);
  await team.operator.ctx("admin", "block", "--email", "leaver@example.com");
  assertPage(await browser.open(`${team.url}/auth/login`), 200, /Sign in to ctx/);
  assertPage(await visit("leaver"), 403, /is blocked/);
  assertPage(await visit(person("leaver-again", "leaver@example.com")), 403, /is blocked/);
});

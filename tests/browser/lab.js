// People with homes of their own, the servers that they start, and a browser.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";

import axe from "axe-core";
import { chromium } from "playwright-core";

const CTX = path.resolve(process.env.CTX ?? "../../target/debug/ctx");
const which = (name) => execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim();

export function write(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}

export class Lab {
  folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "ctx-browser-")));
  #endings = [];
  #browser;

  person(name) {
    return new Person(path.join(this.folder, name), name);
  }

  /** Starts ctx, and gives the address that it prints. */
  async serve(person, ...words) {
    const child = spawn(CTX, words, { ...person.options, stdio: ["ignore", "pipe", "ignore"] });
    this.#endings.push(() => child.exitCode === null && child.kill("SIGKILL") && once(child, "exit"));
    for await (const line of readline.createInterface(child.stdout)) return line.split(" ").at(-1);
    throw new Error(`ctx ${words.join(" ")} printed no address`);
  }

  ui(person) {
    return this.serve(person, "ui", "--port", "0", "--no-open");
  }

  /** Another site on this machine. It serves `html`, and notes each request. */
  async otherSite(html = () => "") {
    const requests = [];
    const server = http.createServer((request, reply) => {
      requests.push(request.url);
      reply.writeHead(200, { "content-type": "text/html" }).end(html());
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    this.#endings.push(() => server.close().closeAllConnections());
    return { url: `http://127.0.0.1:${server.address().port}`, requests };
  }

  /** A tab with no cookies. Its `faults` are dialogs, script errors, and whatever the policy had to block. */
  async tab(url, options = {}) {
    this.#browser ??= chromium.launch({
      executablePath: process.env.CHROMIUM ?? which("chromium"),
      args: ["--disable-gpu", "--disable-quic"],
    });
    const baseURL = new URL(url).origin;
    const permissions = ["clipboard-read", "clipboard-write"];
    const page = await (
      await (await this.#browser).newContext({ baseURL, permissions, ...options })
    ).newPage();
    page.faults = [];
    page.on("pageerror", (error) => page.faults.push(error.message));
    page.on(
      "console",
      (line) => /Content.Security.Policy/.test(line.text()) && page.faults.push(line.text()),
    );
    page.on("dialog", (dialog) => {
      if (dialog.type() !== "beforeunload") page.faults.push(dialog.message());
      return dialog.accept();
    });
    await page.goto(url);
    return page;
  }

  async signIn(url, token, options) {
    const page = await this.tab(url, options);
    await page.getByLabel("A token").fill(token);
    await press(page, "Sign in with the token");
    return page;
  }

  async close() {
    await (await this.#browser)?.close();
    await Promise.all(this.#endings.map((end) => end()));
    fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

class Person {
  constructor(home, name) {
    Object.assign(this, { home, name, project: path.join(home, "billing-api") });
    // Nothing of the machine's own agents or settings is within reach.
    const env = { HOME: home, PATH: path.join(home, "bin"), CONTEXO_REFRESH_DISABLE: "1" };
    this.options = { cwd: this.project, env };
    for (const folder of [this.project, env.PATH]) fs.mkdirSync(folder, { recursive: true });
    fs.symlinkSync(which("git"), path.join(env.PATH, "git"));
    fs.symlinkSync(CTX, path.join(env.PATH, "ctx"));
    write(path.join(home, ".gitconfig"), `[user]\nname = ${name}\nemail = ${name}@example.com\n`);
    this.git("init", "--initial-branch=main");
  }

  attempt(program, words, input = "") {
    return spawnSync(program, words, { ...this.options, input, encoding: "utf8" });
  }

  run(program, words, input) {
    const { status, stdout, stderr } = this.attempt(program, words, input);
    assert.equal(status, 0, `${program} ${words.join(" ")}\n${stdout}${stderr}`);
    return stdout;
  }

  ctx = (...words) => this.run("ctx", words);
  git = (...words) => this.run("git", words);

  file(slug, folder = "wiki/concepts") {
    return path.join(this.project, ".contexo", folder, `${slug}.md`);
  }

  read = (slug) => fs.readFileSync(this.file(slug), "utf8");

  edit(slug, before, after) {
    assert.ok(this.read(slug).includes(before), `${slug} has ${before}`);
    write(this.file(slug), this.read(slug).replace(before, after));
  }

  /** Has the agent `harness` report these sessions. */
  report(harness, ...sessions) {
    const payload = (session) => JSON.stringify({ ctxfile_ingest_schema: "2", source: { harness }, session });
    const file = path.join(this.home, "reports");
    write(file, sessions.map((session) => "```\n" + payload(session) + "\n```\n").join(""));
    this.ctx("import", file);
  }

  /** Writes a transcript as Claude Code does. Each turn is a prompt, a reply, and perhaps a file that it edits. */
  chat(id, turns, start = Date.now() - turns.length * 60_000) {
    const records = turns.flatMap(([prompt, reply, file], at) => {
      const use = {
        type: "tool_use",
        id: `t${at}`,
        name: "Edit",
        input: { file_path: `${this.project}/${file}` },
      };
      const edit = [
        ["assistant", [use]],
        ["user", [{ type: "tool_result", tool_use_id: use.id, content: "done" }]],
      ];
      const steps = [["user", prompt], ...(file ? edit : []), ["assistant", [{ type: "text", text: reply }]]];
      return steps.map(([type, content], step) => ({
        type,
        uuid: `${id}-${at}-${step}`,
        sessionId: id,
        cwd: this.project,
        gitBranch: "main",
        timestamp: new Date(start + at * 60_000 + step * 1000),
        message: { content },
      }));
    });
    const folder = path.join(this.home, ".claude/projects", this.project.replaceAll(/[^a-z0-9]/gi, "-"));
    write(path.join(folder, `${id}.jsonl`), records.map((record) => JSON.stringify(record) + "\n").join(""));
  }
}

/** Presses a button, and waits for the page that it leads to. */
export async function press(page, name, within = page) {
  await Promise.all([page.waitForEvent("load"), within.getByRole("button", { name, exact: true }).click()]);
}

export async function follow(page, name, within = page) {
  await Promise.all([page.waitForEvent("load"), within.getByRole("link", { name }).first().click()]);
}

/** Opens the question behind `verb`, and answers it with the button `deed`. */
export async function confirm(page, verb, deed, within = page) {
  await within.locator("summary", { hasText: verb }).click();
  await press(page, deed, within);
}

export async function shows(page, ...texts) {
  const shown = (await page.locator("main").textContent()).replaceAll(/\s+/g, " ");
  for (const text of texts) assert.ok(shown.includes(text), `${page.url()} lacks ${text} in: ${shown}`);
}

export async function lacks(page, text) {
  assert.ok(!(await page.locator("main").textContent()).includes(text), `${page.url()} has ${text}`);
}

/** No accessibility rule of any weight is broken, and nothing sticks out of a phone's screen. */
export async function isUsable(page) {
  await page.evaluate(axe.source);
  for (const [colorScheme, width] of [
    ["dark", 360],
    ["light", 1280],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    const { violations } = await page.evaluate(() =>
      globalThis.axe.run({ resultTypes: ["violations"], preload: false }),
    );
    const broken = violations.map((rule) => `${rule.id} (${rule.impact}): ${rule.nodes[0].html}`);
    assert.deepEqual(broken, [], `${page.url()}, ${colorScheme}`);
    const excess = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    assert.ok(excess <= 0, `${page.url()} is ${excess} pixels too wide for ${width}`);
  }
  assert.deepEqual(page.faults, []);
}

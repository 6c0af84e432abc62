// Replicas of `ctx serve` behind a load balancer, and people who run `ctx` in scratch homes.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";

const scratch = mkdtempSync(join(tmpdir(), "ctx-oidc-"));
const children = new Set();

export function cleanUp() {
  children.forEach((child) => child.kill("SIGKILL"));
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
}

export async function listen() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

/** A home and a project folder, and nothing from the test's own environment. */
export class Machine {
  constructor(variables = {}) {
    const top = mkdtempSync(join(scratch, "machine-"));
    this.project = join(top, "project");
    this.variables = { HOME: join(top, "home"), PATH: join(top, "bin"), ...variables };
    [this.project, this.variables.HOME].forEach((folder) => mkdirSync(folder));
  }

  /** `said(pattern)` waits for a match in what it prints, and `done` for its end. */
  start(...words) {
    const options = { cwd: this.project, env: this.variables, stdio: ["ignore", "pipe", "pipe"] };
    const child = spawn(process.env.CTX, words, options);
    children.add(child);
    const run = { child, text: "" };
    run.done = once(child, "close").then(([code]) => ({ code, text: run.text }));
    const streams = [child.stdout, child.stderr];
    streams.forEach((stream) => stream.on("data", (bytes) => (run.text += bytes)));
    run.said = (pattern) =>
      new Promise((resolve, reject) => {
        const look = () => pattern.test(run.text) && resolve(run.text.match(pattern));
        streams.forEach((stream) => stream.on("data", look));
        look();
        run.done.then(() => reject(new Error(`it ended without ${pattern}:\n${run.text}`)));
      });
    return run;
  }

  /** What a command that must succeed prints. */
  async ctx(...words) {
    const { code, text } = await this.start(...words).done;
    if (code !== 0) throw new Error(`ctx ${words.join(" ")} exited ${code}:\n${text}`);
    return text;
  }
}

/** Its address is known before its replicas start. Each request goes to another replica than the last. */
export class Deployment {
  static async reserve() {
    return Object.assign(new Deployment(), await listen(), { replicas: [], turn: 0 });
  }

  async start(variables) {
    this.operator = new Machine({ CONTEXO_LISTEN_ADDR: "127.0.0.1:0", CONTEXO_PUBLIC_URL: this.url, ...variables });
    await this.replaceReplicas();
    this.server.on("request", (incoming, outgoing) => {
      const { url } = this.replicas[this.turn++ % this.replicas.length];
      const onward = request(url + incoming.url, { method: incoming.method, headers: incoming.headers, agent: false }, (reply) =>
        reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
      );
      incoming.pipe(onward).on("error", () => outgoing.writeHead(502).end());
    });
  }

  /** Kills every replica, so that nothing in their memory survives. */
  async replaceReplicas() {
    const fresh = [this.operator.start("serve"), this.operator.start("serve")];
    for (const replica of fresh) replica.url = (await replica.said(/Listening on (\S+)\n/))[1];
    const old = this.replicas;
    this.replicas = fresh;
    old.forEach((replica) => replica.child.kill("SIGKILL"));
  }

  close() {
    this.server.close();
    this.server.closeAllConnections();
  }
}

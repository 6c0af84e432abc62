// A made-up billing service, some weeks in: two people, a team server and four agents.

import fs from "node:fs";
import path from "node:path";

import { write } from "./lab.js";

const HOUR = 3_600_000;
const ago = (hours) => new Date(Date.now() - hours * HOUR).toISOString();

const INVOICE = `from decimal import ROUND_HALF_EVEN, Decimal


def total_cents(lines: list[Line], rate: Decimal) -> int:
    """Tax is rounded once, on the sum of the lines."""
    net = sum(line.unit_cents * line.quantity for line in lines)
    tax = (net * rate).quantize(Decimal("1"), ROUND_HALF_EVEN)
    return net + int(tax)  # never a float
`;
const RETRY = `def next_attempt(failures: int, now: datetime) -> datetime | None:
    if failures >= 5:
        return None
    delay = timedelta(minutes=2 ** failures)
    return now + delay + jitter(delay)
`;

// Each page has its folder, title, tags, summary and body.
const PAGES = {
  money: [
    "wiki/concepts",
    "Money is integer cents",
    "money, tax",
    "Floats drifted by a cent, so every amount is an integer and tax is rounded once.",
    `Every amount in the service is an \`int\` of the currency's smallest unit. That holds in the database, in the API and in what we send to [[stripe]].

## Rules

- Round **once**, on the invoice's total, half to even.
- A refund is a negative line; see [[refunds]].
- Never parse an amount through \`float\`.

\`\`\`python
def to_cents(text: str) -> int:
    # Decimal keeps "19.99" exact.
    return int(Decimal(text) * 100)
\`\`\`

## Currencies without cents

| Currency | Smallest unit | 1000 means |
|---|---|---|
| EUR | cent | €10.00 |
| JPY | yen | ¥1000 |

> Formatting belongs to the client. The API never sends a decimal point.
`,
  ],
  trials: [
    "wiki/concepts",
    "Free trials",
    "billing, stripe",
    "A trial needs no card, and ends at midnight in the customer's zone.",
    "## Length\n\nTrials last 7 days.\n\n## When one ends\n\nThe first invoice follows the rules in [[money]].\n",
  ],
  refunds: [
    "wiki/concepts",
    "Refunds",
    "money, stripe",
    "A refund is a credit note, and never an edit of the invoice.",
    "## How\n\nIssue a credit note with negative lines, in [[money|cents]].\n\n## Limits\n\nWithin 30 days.\n",
  ],
  "webhook-retries": [
    "wiki/concepts",
    "Webhook retries",
    "webhooks",
    "Five attempts with exponential backoff, then the dead-letter queue.",
    "## Schedule\n\nEach attempt waits twice as long. Handlers need [[idempotency]].\n",
  ],
  idempotency: [
    "wiki/concepts",
    "Idempotency keys",
    "webhooks, stripe",
    "The event's id is the key, stored in the same transaction as its effect.",
    "## Why\n\n[[stripe]] delivers at least once, and out of order.\n",
  ],
  stripe: [
    "wiki/entities",
    "Stripe",
    "stripe",
    "Our payment provider. The API version is pinned in one place.",
    "## Use\n\nAmounts follow [[money]]. Events arrive through [[webhook-retries]].\n",
  ],
  "ledger-options": [
    "wiki/analyses",
    "Should we keep our own ledger?",
    "money, architecture",
    "Yes: reports need double entry, which the provider does not give us.",
    "## Options\n\n1. Query [[stripe]] for every report.\n2. Keep a ledger of [[money]] movements.\n",
  ],
  "why-cents": [
    "raw/sessions",
    "Why totals were off by a cent",
    "money",
    "Rounding each line in floating point lost a cent on one invoice in forty.",
    "## Decision\n\nStore integers, and round the total once.\n\n## Rejected\n\n- `Decimal` columns: the provider wants integers anyway.\n- Rounding each line: the sum then disagrees with the tax office's.\n",
  ],
};

const TOPICS = [
  ["Why does the March invoice differ by a cent?", "Tax was rounded on each line. It is now rounded once."],
  [
    "Add a dead-letter queue for failed webhooks",
    "After the fifth failure the event moves to `dead_letters`.",
  ],
  ["Make the trial reminder respect the customer's time zone", "It now goes out at nine, local time."],
  ["Speed up the monthly revenue report", "An index on `(account, period)` removes the full scan."],
  ["Write tests for partial refunds", "Six cases now cover tax on partial refunds."],
];

/** A team server, and the function that logs a person in to it. */
export async function teamServer(lab) {
  const operator = lab.person("operator");
  const url = await lab.serve(operator, "serve", "--listen-addr", "127.0.0.1:0");
  const logIn = (person, name = person.name) => {
    person.token = operator
      .ctx("admin", "token", "--email", `${person.name}@example.com`, "--name", name)
      .trim();
    person.ctx("init", "--no-hooks", "--no-mcp");
    person.ctx("login", "--server", url, "--token", person.token);
    return person;
  };
  return { url, logIn };
}

/** `dev` has pushed the pages, and `reviewer` has pushed changes to three. */
export async function team(lab) {
  const server = await teamServer(lab);
  const [dev, reviewer] = ["dev", "reviewer"].map((name) => server.logIn(lab.person(name)));
  write(path.join(dev.project, "billing/invoice.py"), INVOICE);
  write(path.join(dev.project, "billing/retry.py"), RETRY);
  dev.git("add", "--all");
  dev.git("commit", "--message=Start");
  Object.entries(PAGES).forEach(([slug, [folder, title, tags, summary, body]], at) => {
    const sources = slug === "money" ? "sources: [why-cents]\n" : "";
    const head = `author: dev\nagent: claude-code\ncreated: ${ago(900)}\nupdated: ${ago(3 + at * 40)}\n${sources}`;
    write(
      dev.file(slug, folder),
      `---\n${head}tags: [${tags}]\nreasoning_summary: "${summary}"\n---\n# ${title}\n\n${body}`,
    );
  });
  dev.ctx("cite", "money", "billing/invoice.py:4-8");
  dev.ctx("cite", "webhook-retries", "billing/retry.py:1-5");
  dev.ctx("remote", "set-repo", "billing-api");
  dev.ctx("push", "--yes");

  reviewer.ctx("join", dev.ctx("invite", "mint").trim());
  reviewer.ctx("pull");
  reviewer.edit("money", "half to even.", "half to even, as the tax office does.");
  reviewer.edit("trials", "7 days.", "30 days for annual plans, and 7 otherwise.");
  reviewer.edit("refunds", "Within 30 days.", "Within 60 days.");
  reviewer.ctx("push", "--yes");
  return { ...server, dev, reviewer };
}

/** The same, once `dev` has sessions, a conflict, an unpushed edit and a page whose code has changed. */
export async function project(lab) {
  const scene = await team(lab);
  const { dev } = scene;
  for (const folder of [".claude", ".codex", ".cursor", ".gemini"]) fs.mkdirSync(path.join(dev.home, folder));
  dev.ctx("init");
  dev.edit("trials", "7 days.", "14 days, since the pricing change.");
  dev.attempt("ctx", ["pull"]);
  dev.edit("idempotency", "out of order.", "out of order.\n\nKeys are kept for 30 days.");
  write(path.join(dev.project, "billing/retry.py"), RETRY.replace(">= 5", ">= 8"));
  dev.git("commit", "--all", "--message=Retry for longer");

  const reports = { codex: [], cursor: [] };
  for (let day = 1; day < 42; day++) {
    const sessions = day % 7 > 4 ? day % 2 : 2 + ((day * day) % 5) + Math.floor((42 - day) / 14);
    for (let at = 0; at < sessions; at++) {
      const [topic, id, hours] = [TOPICS[(day + at) % TOPICS.length], `day-${day}-${at}`, day * 24 + at / 10];
      const agent = ["claude", "codex", "claude", "cursor", "claude"][(at + (day % 3)) % 5];
      if (agent === "claude") dev.chat(id, [topic], Date.parse(ago(hours)));
      else reports[agent].push({ session_id: id, summary: topic[0], ended_at: ago(hours) });
    }
  }
  for (const [harness, sessions] of Object.entries(reports)) dev.report(harness, ...sessions);

  const thread = "Usage-based pricing";
  dev.report("cursor", { session_id: "meter", thread, summary: "Sketched the usage meter." });
  const proration = { session_id: "proration", thread, summary: "Prorate plan changes by the second." };
  dev.report("codex", proration);
  dev.report("codex", {
    ...proration,
    summary: "Upgrades are prorated. Downgrades are next.",
    handoff: true,
    state: "Upgrades work and are tested. Downgrades are not started.",
    key_decisions: ["Prorate by the second, because days differ in length across zones."],
    open_items: ["Credit unused time on a downgrade", "Backfill the meter for February"],
    gotchas: ["The sandbox clock cannot go backwards."],
    artifacts: [{ ref: "billing/prorate.py", role: "the new module" }],
    suggested_first_prompt: "Implement downgrades in billing/prorate.py, starting from the upgrade tests.",
  });
  const reply =
    "They give up after five attempts, about half an hour. I raised the limit:\n\n```python\nif failures >= 8:\n    return None\n```\n\nThat covers **four hours** of downtime.";
  dev.chat(
    "7c1e52a0",
    [
      ["Webhooks were lost during the outage. Why?", reply, "billing/retry.py"],
      [
        "Does a replay charge anyone twice?",
        "No. Each handler stores the event's id in the same transaction.",
      ],
    ],
    Date.now() - 65_000,
  );
  return scene;
}

export const LOCAL_VIEWS = {
  overview: "/",
  pages: "/pages",
  stale: "/pages?state=stale",
  page: "/pages/concept/money",
  "stale-page": "/pages/concept/webhook-retries",
  history: "/pages/concept/money/history",
  edit: "/pages/concept/money/edit",
  resolve: "/pages/concept/trials/resolve",
  search: "/search?q=round+cents",
  sessions: "/sessions",
  session: "/session?id=7c1e52a0",
  report: "/session?id=proration",
  threads: "/threads",
  thread: "/thread?title=Usage-based+pricing",
  missing: "/pages/concept/nothing",
};

export const EMPTY_VIEWS = {
  overview: "/",
  pages: "/pages",
  search: "/search",
  sessions: "/sessions",
  threads: "/threads",
};

export const TEAM_VIEWS = {
  repos: "/",
  pages: "/repos/billing-api/pages",
  page: "/repos/billing-api/pages/concept/money",
  history: "/repos/billing-api/pages/concept/money/history",
  search: "/repos/billing-api/search?q=stripe",
  activity: "/repos/billing-api/activity",
  members: "/repos/billing-api/members",
  invites: "/repos/billing-api/invites",
  tokens: "/tokens",
};

import { spawnSync } from "node:child_process";

// Hands ctx one event. No shell is involved, and without ctx nothing happens. It waits, for a few
// milliseconds, because an agent that was given one prompt exits as soon as its turn is over.
function report(event, turn, fields) {
  const input = JSON.stringify({ hook_event_name: event, ...turn, ...fields });
  const stdio = ["pipe", "ignore", "ignore"];
  spawnSync(COMMAND[0], COMMAND.slice(1), { input, stdio, timeout: TIMEOUT_MS, windowsHide: true });
}

// A handler that cannot fail the agent's turn, whatever shape its events take.
const guarded = (handler) => async (...values) => {
  try {
    await handler(...values);
  } catch {}
};

const textOf = (parts) => parts.filter((part) => part.type === "text").map((part) => part.text).join("\n\n");

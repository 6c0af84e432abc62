import { spawnSync } from "node:child_process";

// Hands ctx one event. No shell is involved, and without ctx nothing happens. It waits, for a few
// milliseconds, because an agent that was given one prompt exits as soon as its turn is over.
function run(words, event, turn, fields) {
  const input = JSON.stringify({ hook_event_name: event, ...turn, ...fields });
  const stdio = ["pipe", "pipe", "ignore"];
  return spawnSync(COMMAND[0], words, { input, stdio, timeout: TIMEOUT_MS, windowsHide: true }).stdout;
}

// Has ctx record a turn.
const report = (...event) => void run(COMMAND.slice(1), ...event);

// What ctx has to tell the model, if anything.
function recall(...event) {
  try {
    return JSON.parse(run(["recall", "hook", ...COMMAND.slice(3)], ...event)).hookSpecificOutput.additionalContext;
  } catch {}
}

// A handler that cannot fail the agent's turn, whatever shape its events take.
const guarded = (handler) => async (...values) => {
  try {
    return await handler(...values);
  } catch {}
};

const textOf = (parts) => parts.filter((part) => part.type === "text").map((part) => part.text).join("\n\n");
const isEditor = (tool) => ["edit", "write", "apply_patch"].includes(tool);

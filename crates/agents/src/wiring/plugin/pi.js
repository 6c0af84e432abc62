export default function (pi) {
  const turnIn = ({ cwd, sessionManager }) => ({ session_id: sessionManager.getSessionId(), cwd });
  pi.on("input", guarded(({ text, source }, context) => {
    if (source !== "extension") report("UserPromptSubmit", turnIn(context), { prompt: text });
  }));
  pi.on("agent_end", guarded(({ messages }, context) => {
    // pi may try a failed request again, and the turn ends with that attempt.
    if (messages.at(-1)?.stopReason !== "error") report("Stop", turnIn(context), ending(messages));
  }));
}

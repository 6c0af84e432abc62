export const CtxMemory = async ({ client, directory }) => {
  // The turn that is under way in each session.
  const open = new Map();
  return {
    "chat.message": guarded(async ({ sessionID }, { message, parts }) => {
      const prompt = textOf(parts.filter((part) => !part.synthetic && !part.ignored));
      // A session with a parent is a subagent's, whose prompts no person wrote.
      if (!prompt || (await client.session.get({ path: { id: sessionID } })).data?.parentID) return;
      const turn = open.get(sessionID) ?? { session_id: sessionID, turn_id: message.id, cwd: directory, tools: [] };
      open.set(sessionID, turn);
      report("UserPromptSubmit", turn, { prompt });
    }),
    "tool.execute.before": guarded(({ sessionID, tool }) => open.get(sessionID)?.tools.push(tool)),
    "experimental.text.complete": guarded(({ sessionID }, { text }) => {
      if (open.has(sessionID) && text.trim()) open.get(sessionID).last_assistant_message = text;
    }),
    event: guarded(({ event }) => {
      const turn = event.type === "session.idle" && open.get(event.properties.sessionID);
      if (!turn) return;
      open.delete(turn.session_id);
      report("Stop", turn);
    }),
  };
};

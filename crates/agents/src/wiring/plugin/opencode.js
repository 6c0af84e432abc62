export const CtxMemory = async ({ client, directory }) => {
  // The turn that is under way in each session.
  const open = new Map();
  // OpenCode keeps no system prompt, so each request needs the session's brief again.
  const briefs = new Map();
  const ask = (event, session_id, fields) => recall(event, { session_id, cwd: directory }, fields);
  return {
    "chat.message": guarded(async ({ sessionID }, { message, parts }) => {
      const prompt = textOf(parts.filter((part) => !part.synthetic && !part.ignored));
      // A session with a parent is a subagent's, whose prompts no person wrote.
      if (!prompt || (await client.session.get({ path: { id: sessionID } })).data?.parentID) return;
      const turn = open.get(sessionID) ?? { session_id: sessionID, turn_id: message.id, cwd: directory, tools: [] };
      open.set(sessionID, turn);
      report("UserPromptSubmit", turn, { prompt });
      if (!briefs.has(sessionID)) briefs.set(sessionID, ask("SessionStart", sessionID));
      const text = ask("UserPromptSubmit", sessionID, { prompt });
      const id = `${parts.at(-1).id}x`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    }),
    "experimental.chat.system.transform": guarded(({ sessionID }, { system }) => {
      if (briefs.get(sessionID)) system.push(briefs.get(sessionID));
    }),
    "tool.execute.before": guarded(({ sessionID, tool }, { args }) => {
      open.get(sessionID)?.tools.push(tool);
      if (isEditor(tool)) ask("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
    }),
    "tool.execute.after": guarded(({ sessionID, tool, args }, result) => {
      if (!isEditor(tool) && tool !== "bash") return;
      const text = ask("PostToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (text) result.output += `\n\n${text}`;
    }),
    "experimental.text.complete": guarded(({ sessionID }, { text }) => {
      if (open.has(sessionID) && text.trim()) open.get(sessionID).last_assistant_message = text;
    }),
    event: guarded(({ event: { type, properties } }) => {
      const { sessionID } = properties;
      if (type === "session.compacted" && briefs.has(sessionID)) {
        briefs.set(sessionID, ask("SessionStart", sessionID, { source: "compact" }));
      }
      const turn = type === "session.idle" && open.get(sessionID);
      if (!turn) return;
      open.delete(sessionID);
      report("Stop", turn);
    }),
  };
};

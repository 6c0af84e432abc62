// By session, the turns that may be told things. OpenClaw can register one plugin several times.
const trusted = new Map();

export default {
  id: "ctx-memory",
  name: "ctx",
  register(api) {
    // No words are passed on, since the turn may be a private chat's. The workspace decides the project,
    // never the folder in which the gateway happens to run.
    api.on("agent_end", guarded((_, { sessionId, workspaceDir }) => {
      if (workspaceDir) report("Stop", { session_id: sessionId, cwd: workspaceDir });
    }));
    // OpenClaw keeps no system prompt, so each turn needs the session's brief again.
    const briefs = new Map();
    api.on("before_prompt_build", guarded(({ prompt }, { sessionId, workspaceDir, messageProvider, trigger }) => {
      trusted.delete(sessionId);
      // Whoever writes through a chat service may not be the person whose memory this is.
      if (!workspaceDir || (messageProvider ?? "webchat") !== "webchat" || (trigger ?? "user") !== "user") return;
      const turn = { session_id: sessionId, cwd: workspaceDir };
      trusted.set(sessionId, turn);
      if (!briefs.has(sessionId)) briefs.set(sessionId, recall("SessionStart", turn));
      const text = [briefs.get(sessionId), recall("UserPromptSubmit", turn, { prompt })].filter(Boolean).join("\n");
      if (text) return { appendSystemContext: text };
    }));
    // This hook takes no text, so a warning waits for the next prompt. Adding to the tool's result would make
    // OpenClaw cut and rewrite the results of all tools.
    api.on("before_tool_call", guarded(({ toolName, params }, { sessionId }) => {
      const turn = isEditor(toolName) && trusted.get(sessionId);
      if (turn) recall("PreToolUse", turn, { tool_name: toolName, tool_input: params });
    }));
  },
};

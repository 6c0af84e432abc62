export default {
  id: "ctx-memory",
  name: "ctx",
  register(api) {
    // No words are passed on, since the turn may be a private chat's. The workspace decides the project,
    // never the folder in which the gateway happens to run.
    api.on("agent_end", guarded((_, { sessionId, workspaceDir }) => {
      if (workspaceDir) report("Stop", { session_id: sessionId, cwd: workspaceDir });
    }));
  },
};

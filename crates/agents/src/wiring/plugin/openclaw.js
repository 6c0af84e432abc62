// Heartbeats, scheduled jobs and subagents take turns too. The workspace decides the project, never the
// folder in which the gateway happens to run.
const isPersons = ({ trigger, sessionKey, workspaceDir }) =>
  trigger === "user" && !sessionKey?.includes(":subagent:") && Boolean(workspaceDir);
const turnIn = ({ sessionId, runId, workspaceDir }) => ({ session_id: sessionId, turn_id: runId, cwd: workspaceDir });

export default {
  id: "ctx-memory",
  name: "ctx",
  register(api) {
    api.on("before_prompt_build", guarded(({ prompt }, context) => {
      if (isPersons(context)) report("UserPromptSubmit", turnIn(context), { prompt });
    }));
    api.on("agent_end", guarded(({ messages }, context) => {
      if (isPersons(context)) report("Stop", turnIn(context), ending(messages));
    }));
  },
};

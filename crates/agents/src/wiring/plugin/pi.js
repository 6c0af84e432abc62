// The end of a turn, from a list of messages that finishes with it.
function ending(messages) {
  const turn = messages.slice(messages.findLastIndex((message) => message.role === "user") + 1);
  const replies = turn.filter((message) => message.role === "assistant").map((message) => message.content);
  return {
    last_assistant_message: replies.map(textOf).findLast((text) => text.trim()),
    tools: replies.flat().filter((part) => part.type === "toolCall").map((part) => part.name),
  };
}

export default function (pi) {
  const turnIn = ({ cwd, sessionManager }) => ({ session_id: sessionManager.getSessionId(), cwd });
  pi.on("input", guarded(({ text, source }, context) => {
    if (source !== "extension") report("UserPromptSubmit", turnIn(context), { prompt: text });
  }));
  const ask = (event, context, fields) => recall(event, turnIn(context), fields);
  pi.on("before_agent_start", guarded(({ prompt }, context) => {
    const content = ask("UserPromptSubmit", context, { prompt });
    if (content) return { message: { customType: "ctx", content, display: false } };
  }));
  pi.on("session_compact", guarded((_, context) => void ask("PreCompact", context)));
  pi.on("tool_call", guarded(({ toolName, input }, context) => {
    if (isEditor(toolName)) ask("PreToolUse", context, { tool_name: toolName, tool_input: input });
  }));
  pi.on("tool_result", guarded(({ toolName, input, content, structuredContent }, context) => {
    if (!isEditor(toolName) && toolName !== "bash") return;
    const text = ask("PostToolUse", context, { tool_name: toolName, tool_input: input });
    if (text) return { content: [...content, { type: "text", text }], structuredContent };
  }));
  pi.on("agent_end", guarded(({ messages }, context) => {
    // pi may try a failed request again, and the turn ends with that attempt.
    if (messages.at(-1)?.stopReason !== "error") report("Stop", turnIn(context), ending(messages));
  }));
}

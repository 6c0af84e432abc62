#!/bin/sh
# Two people and a server go through the whole loop in a scratch folder: a turn is captured, an
# agent writes a page and its reasoning, and a teammate reads why. Your own settings are not touched.
# Usage: [CTX=path/to/ctx] examples/team-loop.sh
set -eu
ctx=$(command -v "${CTX:-ctx}")
ctx=$(cd "$(dirname "$ctx")" && pwd)/$(basename "$ctx")
scratch=$(mktemp -d)
trap 'kill "${server:-}"; rm -rf "$scratch"' EXIT

# as PERSON ARGUMENT...: ctx, in that person's project, with a home of their own.
as() {
  home=$scratch/$1 && shift
  [ -d "$home" ] || git init --quiet "$home/shop"
  (cd "$home/shop" && env -i HOME="$home" PATH=/usr/bin:/bin "$ctx" "$@")
}

# tool PERSON NAME ARGUMENTS: one MCP call, as that person's agent would make it.
tool() {
  printf '%s\n' \
    '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"example","version":"1"}}}' \
    "{\"jsonrpc\":\"2.0\",\"id\":2,\"method\":\"tools/call\",\"params\":{\"name\":\"$2\",\"arguments\":$3}}" |
    as "$1" mcp | sed -n 's/.*"text":"\(.*\)"}].*/\1/p' | awk '{ gsub(/\\n/, "\n"); gsub(/\\"/, "\""); print }'
}

step() { printf '\n== %s\n' "$1"; }

step "Start a team server, and log two people in"
mkfifo "$scratch/ready"
env -i HOME="$scratch" "$ctx" serve --data-root "$scratch/server" --listen-addr 127.0.0.1:0 >"$scratch/ready" 2>"$scratch/log" &
server=$!
read -r ready <"$scratch/ready"
for person in author teammate; do
  as $person init --no-hooks --no-mcp >/dev/null
  as $person admin token --data-root "$scratch/server" --email $person@example.com --name $person |
    as $person login --server "${ready##* }"
done
as author remote set-repo shop

step "Hooks capture a turn of the author's agent"
echo '{"session_id":"s1","hook_event_name":"UserPromptSubmit","prompt":"Totals are off by a cent. Why?"}' | as author capture turn
echo '{"session_id":"s1","hook_event_name":"Stop","last_assistant_message":"Floats. Use integer cents."}' | as author capture turn
as author capture status

step "The agent writes a page, and its push is paused for the reasoning"
tool author ctx_write_page '{"slug":"money","type":"concept","body":"## Rules\n\n- Amounts are integer cents."}'
tool author ctx_push '{}'

step "It writes the reasoning, and pushes both pages"
tool author ctx_write_page '{"slug":"why-cents","type":"source","body":"## Decision\n\nFloats drift by a cent, so we use integers."}'
tool author ctx_push '{"distill_done":true,"source_slug":"why-cents"}'

step "The teammate joins, and their agent reads why"
as teammate join "$(as author invite mint)"
tool teammate ctx_pull '{}'
tool teammate ctx_read '{"slug":"why-cents"}'

step "Both add to one list, and both additions are kept"
echo "- Refunds are negative lines." >>"$scratch/author/shop/.contexo/wiki/concepts/money.md"
echo "- Tax is rounded the same way." >>"$scratch/teammate/shop/.contexo/wiki/concepts/money.md"
as author push --yes
as teammate push --yes
as teammate show money

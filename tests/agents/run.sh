#!/bin/bash
# Usage: AGENT_LAB=DIR run.sh [--all] CTX [PATTERN]
# Runs the suite against the binary CTX, with an empty environment, a private /tmp and a network
# that holds only loopback. Every process ends with the suite. PATTERN picks tests by name.
# --all adds the agents that CI does not run.
set -euo pipefail
here=$(dirname "$(realpath "$0")")

if [ "${1:-}" != --inside ]; then
  all=
  if [ "${1:-}" = --all ]; then all=1 && shift; fi
  ctx=$(realpath "${1:?usage: AGENT_LAB=DIR run.sh [--all] CTX [PATTERN]}")
  agents=$(realpath "${AGENT_LAB:?set AGENT_LAB to the folder given to install.sh}")
  python=$(realpath "${AGENT_LAB_PYTHON:-$agents/python}")
  exec env -i PATH="/usr/bin:/bin:/usr/sbin:/sbin" LANG=C.UTF-8 ALL_AGENTS="$all" \
    unshare --map-root-user --net --mount --pid --fork --mount-proc --kill-child \
    "$here/run.sh" --inside "$ctx" "$agents" "$python" "$(node -p process.execPath)" "${2:-}"
fi

ctx=$2 agents=$3 python=$4 node=$5 pattern=$6
ip link set lo up

# Hold the folders open, cover /tmp, then put back those that were under it.
exec 3<"$here" 4<"$agents" 5<"$python" 6<"$ctx" 7<"$node" 8<"$here/../.."
bind() { mkdir -p "$2" && mount --no-canonicalize --bind "/proc/$$/fd/$1" "$2"; }
mount -t tmpfs tmpfs /tmp
bind 3 "$here"
bind 4 "$agents"
bind 5 "$python"
mkdir /tmp/marketplace
cp -r /dev/fd/8/.claude-plugin /dev/fd/8/plugin /tmp/marketplace
# Node gets a folder to itself, since its own may hold this machine's agents or ctx.
mkdir /tmp/ctx-under-test /tmp/node
install /dev/fd/6 /tmp/ctx-under-test/ctx
if [ -e "$node" ]; then
  # A link, since some builds find their libraries beside the program.
  ln -s "$node" /tmp/node/node
else
  touch /tmp/node/node
  mount --no-canonicalize --bind "/proc/$$/fd/7" /tmp/node/node
fi
# The same goes for the agents that have a Python of their own.
for agent in hermes aider; do
  if [ -e "$agents/$agent/bin/$agent" ]; then ln -s "$agents/$agent/bin/$agent" /tmp/node; fi
done
exec 3<&- 4<&- 5<&- 6<&- 7<&- 8<&-

export CTX=/tmp/ctx-under-test/ctx MARKETPLACE=/tmp/marketplace AGENT_PATH=$agents/node_modules/.bin:/tmp/node
cd "$here"
"$python/bin/python" -B -m lab "$pattern"

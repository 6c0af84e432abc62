#!/bin/bash
# Usage: AGENT_LAB=DIR run.sh CTX [PATTERN]
# Runs the suite against the binary CTX, with an empty environment, a private /tmp and a network
# that holds only loopback. Every process ends with the suite. PATTERN picks tests by name.
set -euo pipefail
here=$(dirname "$(realpath "$0")")

if [ "${1:-}" != --inside ]; then
  ctx=$(realpath "${1:?usage: AGENT_LAB=DIR run.sh CTX [PATTERN]}")
  agents=$(realpath "${AGENT_LAB:?set AGENT_LAB to the folder given to install.sh}")
  python=$(realpath "${AGENT_LAB_PYTHON:-$agents/python}")
  exec env -i PATH="/usr/bin:/bin:/usr/sbin:/sbin" LANG=C.UTF-8 \
    unshare --map-root-user --net --mount --pid --fork --mount-proc --kill-child \
    "$here/run.sh" --inside "$ctx" "$agents" "$python" "$(node -p process.execPath)" "${2:-}"
fi

ctx=$2 agents=$3 python=$4 node=$5 pattern=$6
ip link set lo up

# Hold the folders open, cover /tmp, then put back those that were under it.
exec 3<"$here" 4<"$agents" 5<"$python" 6<"$ctx" 7<"$node"
bind() { mkdir -p "$2" && mount --no-canonicalize --bind "/proc/$$/fd/$1" "$2"; }
mount -t tmpfs tmpfs /tmp
bind 3 "$here"
bind 4 "$agents"
bind 5 "$python"
# Node gets a folder to itself, since its own may hold this machine's agents or ctx.
mkdir /tmp/ctx-under-test /tmp/node
install /dev/fd/6 /tmp/ctx-under-test/ctx
touch /tmp/node/node
mount --no-canonicalize --bind "/proc/$$/fd/7" /tmp/node/node
exec 3<&- 4<&- 5<&- 6<&- 7<&-

export CTX=/tmp/ctx-under-test/ctx AGENT_PATH=$agents/node_modules/.bin:/tmp/node
cd "$here"
"$python/bin/python" -B -m lab "$pattern"

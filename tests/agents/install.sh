#!/bin/sh
# Usage: install.sh DIR [--all]
# Installs the pinned agents and MCP SDK under DIR. Afterwards: export AGENT_LAB=DIR
# --all adds the agents that CI does not run.
set -eu
dir=${1:?usage: install.sh DIR [--all]}
mkdir -p "$dir"

npm_install() { npm install --prefix "$dir" --no-audit --no-fund --save-exact "$@"; }
pip_install() {
  python3 -m venv "$dir/$1"
  "$dir/$1/bin/pip" install --quiet --disable-pip-version-check --no-compile "$2"
}

npm_install @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0 opencode-ai@1.19.5
pip_install python mcp==2.4.1

if [ "${2:-}" = --all ]; then
  npm_install @github/copilot@1.0.102 @earendil-works/pi-coding-agent@1.12.0 openclaw@2026.9.6
  # Each pins its dependencies, so each gets an environment of its own.
  pip_install hermes 'hermes-agent[mcp]==0.19.0'
  pip_install aider aider-chat==0.86.2
fi

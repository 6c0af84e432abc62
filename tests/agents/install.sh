#!/bin/sh
# Usage: install.sh DIR
# Installs the pinned agents and MCP SDK under DIR. Afterwards: export AGENT_LAB=DIR
set -eu
dir=${1:?usage: install.sh DIR}
mkdir -p "$dir"
npm install --prefix "$dir" --no-audit --no-fund --save-exact \
  @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4
python3 -m venv "$dir/python"
"$dir/python/bin/pip" install --quiet --disable-pip-version-check mcp==2.4.1

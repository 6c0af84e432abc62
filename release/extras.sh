#!/bin/sh
# Usage: release/extras.sh CTX
# Has the program CTX write the completions and man pages of a release archive, under target/extras.
set -eu
ctx=${1:?usage: release/extras.sh CTX}
extras=$(dirname "$0")/../target/extras
rm -rf "$extras"
mkdir -p "$extras/completions"
"$ctx" man "$extras/man/man1"
for pair in bash:ctx.bash zsh:_ctx fish:ctx.fish powershell:_ctx.ps1; do
  "$ctx" completions "${pair%:*}" >"$extras/completions/${pair#*:}"
done

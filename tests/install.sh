#!/bin/bash
# Usage: tests/install.sh [--dev] [git] [packages] [wheel] [archive]
# Installs the committed tree in each way, or those named, into a clean home outside the checkout, and runs the
# walk-through with the result. Needs dist, maturin, pipx, uv and man on PATH.
# --dev builds without optimising, which is quick if CARGO_TARGET_DIR already holds the dependencies.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
profile=release
if [ "${1:-}" = --dev ]; then profile=dev && shift; fi
[ $# -gt 0 ] || set -- git packages wheel archive

scratch=$(mktemp -d)
source=$scratch/ctx-install-check
export CARGO_HOME=${CARGO_HOME:-$HOME/.cargo} RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup}
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$scratch/target}
trap 'rm -rf "$scratch" "$CARGO_HOME"/git/{db,checkouts}/ctx-install-check-*' EXIT
git clone --quiet "$checkout" "$source"
version=$(cd "$source" && cargo pkgid | sed 's/.*@//')

# at_home COMMAND...: runs in the current home, with none of the caller's variables.
at_home() { env -i HOME="$HOME" PATH="$HOME/.local/bin:/usr/bin:/bin" "$@"; }

walk_through() {
  at_home CTX="$1" "$source/examples/team-loop.sh" >"$HOME/walk-through"
  grep -F -- '- Refunds are negative lines.' "$HOME/walk-through"
}

from_git() {
  # Cargo takes a git checkout for unchanged, and would install whatever was built last.
  (cd "$source" && cargo clean --quiet --workspace --profile $profile)
  cargo install --locked --profile $profile --root "$HOME/.local" --git "file://$source" ctx-memory
  walk_through ctx
}

from_packages() {
  (cd "$source" && cargo package --quiet --locked --workspace --no-verify)
  mkdir .cargo
  echo '[patch.crates-io]' >.cargo/config.toml
  for package in "$CARGO_TARGET_DIR"/package/ctx-memory*-"$version".crate; do
    tar -xzf "$package"
    folder=$(basename "$package" .crate)
    grep -q 'Apache License' "$folder/LICENSE-APACHE"
    grep -q 'MIT License' "$folder/LICENSE-MIT"
    # The libraries are in no registry, so the unpacked ones stand in.
    [ "$folder" = "ctx-memory-$version" ] || echo "${folder%-"$version"} = { path = \"$folder\" }" >>.cargo/config.toml
  done
  # This records the stand-ins in the lock file, and keeps every other version.
  (cd "ctx-memory-$version" && cargo fetch --quiet)
  cargo install --locked --profile $profile --root "$HOME/.local" --path "ctx-memory-$version"
  walk_through ctx
}

from_wheel() {
  (cd "$source" && maturin build --profile $profile --out "$HOME")
  wheel=$(echo "$HOME"/ctx_memory-*.whl)
  at_home "$(command -v pipx)" install "$wheel"
  walk_through ctx
  at_home "$(command -v pipx)" uninstall ctx-memory

  uvx=("$(command -v uvx)" --offline --from "$wheel")
  walk_through "$(at_home "${uvx[@]}" sh -c 'command -v ctx')"
  # Hooks must outlast the cache that uvx runs the program from.
  mkdir .claude
  git init --quiet project && cd project
  at_home "${uvx[@]}" ctx init
  at_home "$(command -v uv)" cache clean
  hook=$(sed -n 's/.*"command": "\(.* capture turn\)".*/\1/p' .claude/settings.local.json | tail -1)
  at_home sh -c "$hook" <<<'{"session_id":"s","hook_event_name":"Stop","last_assistant_message":"Still here."}'
  grep -r 'Still here' .contexo/raw
}

from_archive() {
  host=$(rustc --print host-tuple)
  (cd "$source" && cargo build --locked && release/extras.sh "$CARGO_TARGET_DIR/debug/ctx")
  cargo=cargo
  if [ $profile = dev ]; then
    # dist has no flag for the profile, so its cargo is given another.
    cargo=$HOME/cargo
    # shellcheck disable=SC2016
    printf '#!/bin/sh\n[ "$1" != build ] || set -- build --locked --message-format=json\nexec cargo "$@"\n' >"$cargo"
    chmod +x "$cargo"
  fi
  CARGO=$cargo "$source/release/dist.sh" build --artifacts=local --target="$host"
  tar -xf "$source/target/distrib/ctx-memory-$host.tar.xz" --strip-components=1
  walk_through "$HOME/ctx"
  at_home MANPATH="$HOME/man" man ctx-init | grep -F -- --no-hooks
  # shellcheck disable=SC2016
  bash -c 'source completions/ctx.bash; COMP_WORDS=(ctx doc) COMP_CWORD=1; _ctx ctx doc ctx; echo $COMPREPLY' | grep -x doctor
}

for way; do
  printf '\n== From %s (%ss)\n' "$way" "$SECONDS"
  export HOME=$scratch/$way
  mkdir "$HOME" && cd "$HOME"
  "from_$way"
done
echo "$# passed, 0 failed"

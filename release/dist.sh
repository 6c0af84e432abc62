#!/bin/bash
# Usage: release/dist.sh ARGUMENT...
# Runs dist before the project has an address. dist refuses to start without `repository` in Cargo.toml, so it
# gets a placeholder while it runs. Only the installer scripts would hold that: the workflow and archives do not.
set -euo pipefail
cd "$(dirname "$0")/.."
if ! grep -q '^repository' Cargo.toml; then
  manifest=$(<Cargo.toml)
  trap 'printf "%s\n" "$manifest" >Cargo.toml' EXIT
  printf '[package]\nrepository = "https://github.com/OWNER/REPOSITORY"%s\n' "${manifest#'[package]'}" >Cargo.toml
fi
dist "$@"

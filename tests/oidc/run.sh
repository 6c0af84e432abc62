#!/bin/bash
# Usage: OIDC_LAB=DIR run.sh CTX
# Signs in to the binary CTX through npm's oidc-provider, which is installed under DIR. Everything listens
# on loopback. With CTX_TEST_DATABASE_URL set, the replicas share that PostgreSQL database, which must be empty.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
ctx=$(realpath "${1:?usage: OIDC_LAB=DIR run.sh CTX}")
mkdir -p "${OIDC_LAB:?set OIDC_LAB to a folder for the provider}"

npm install --prefix "$OIDC_LAB" --silent --no-audit --no-fund --save-exact oidc-provider@9.16.1
CTX=$ctx OIDC_LAB=$(realpath "$OIDC_LAB") node --test-reporter=spec "$here/sign-in.test.mjs"

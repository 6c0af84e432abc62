#!/bin/sh
# Lints the dashboard's script, then goes through the dashboard in Chromium.
# Usage: [CHROMIUM=path/to/chromium] run.sh path/to/ctx
set -eu
CTX=$(realpath "${1:?usage: run.sh path/to/ctx}")
export CTX
cd "$(dirname "$0")"
npm ci --silent --no-audit --no-fund
PATH=$PWD/node_modules/.bin:$PATH
assets=../../crates/web/assets

prettier --config package.json --check ./*.js "$assets"/*.js "$assets"/*.css
(cd ../.. && eslint --config tests/browser/eslint.config.js crates/web/assets tests/browser)
tsc --noEmit --strict --checkJs --allowJs --skipLibCheck --noUncheckedIndexedAccess --target es2022 --module es2022 \
  --moduleDetection force --moduleResolution bundler "$assets/app.js"
node --test --test-concurrency=2 ./*.test.js

#!/bin/bash
# Runs the tests that use a team server against a scratch PostgreSQL, and those that need one.
#   tests/postgres.sh                  all of them
#   tests/postgres.sh COMMAND...       that command instead, with CTX_TEST_DATABASE_URL set
# Needs PostgreSQL 15 or later (Debian: postgresql). CTX_TEST_POSTGRES_BIN names the folder of its programs.
set -euo pipefail
cd "$(dirname "$0")/.."

bin=${CTX_TEST_POSTGRES_BIN:-$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)}
if [ ! -x "$bin/initdb" ]; then
  echo "PostgreSQL's initdb is not in $bin; install PostgreSQL, or set CTX_TEST_POSTGRES_BIN" >&2
  exit 1
fi

cluster=$(mktemp -d)
# PostgreSQL refuses to run as root.
as_owner() {
  if [ "$(id -u)" = 0 ]; then (cd / && runuser -u nobody -- "$@"); else "$@"; fi
}
clean_up() {
  as_owner "$bin/pg_ctl" stop -D "$cluster/data" -m immediate >/dev/null 2>&1 || true
  rm -rf "$cluster"
}
trap clean_up EXIT
[ "$(id -u)" != 0 ] || chown nobody "$cluster"

# The locale does not sort by bytes, as on most real databases.
password=$(od -An -N12 -tx1 /dev/urandom | tr -d ' ')
echo "$password" >"$cluster/password"
as_owner "$bin/initdb" -D "$cluster/data" -U ctx --auth=scram-sha-256 --pwfile="$cluster/password" --no-sync \
  --encoding=UTF8 --locale=C --locale-provider=icu --icu-locale=en-US >/dev/null
port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
as_owner "$bin/pg_ctl" start -D "$cluster/data" -l "$cluster/log" \
  -o "-p $port -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=300" >/dev/null

export CTX_TEST_POSTGRES_BIN=$bin CTX_TEST_DATABASE_URL=postgres://ctx:$password@127.0.0.1:$port/postgres
if [ $# -gt 0 ]; then
  "$@"
else
  cargo test --locked --test cli -- server:: dashboard::team sync::
  cargo test --locked --test cli -- --ignored postgres
fi

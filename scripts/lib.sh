# shellcheck shell=bash
# What the scripts share. Source it from Bash 3.2 or later:
#
#   . "$(dirname "$0")/lib.sh"
#
# It sets ROOT to the checkout and SCRATCH to a temporary directory. When the script ends, however
# it ends, the private Redis is stopped and SCRATCH is deleted.

set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
SCRATCH=$(mktemp -d "${TMPDIR:-/tmp}/keystamp.XXXXXX")
PRIVATE_REDIS_PID=

trap 'stop_private_redis; rm -rf "$SCRATCH"' EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM

say() { printf '%s\n' "$*" >&2; }

die() {
  say "error: $*"
  exit 1
}

have() { command -v "$1" >/dev/null 2>&1; }

# Runs Maven on the checkout, without prompts or download progress.
maven() {
  have mvn || die "Maven is not on the PATH. Install Maven 3.8 or later, and a JDK 17 or later."
  (cd "$ROOT" && mvn --batch-mode --no-transfer-progress "$@")
}

# Exports REDIS_SERVER_BIN, which the test kit reads too. Installs a server if there is none.
require_redis() {
  if [ -n "${REDIS_SERVER_BIN:-}" ]; then
    have "$REDIS_SERVER_BIN" || die "REDIS_SERVER_BIN names no program: $REDIS_SERVER_BIN"
    return
  fi
  find_redis && return
  install_redis || true
  find_redis || die "Installing Redis failed. Install a server, or set REDIS_SERVER_BIN to its path."
}

find_redis() {
  local conda_bin
  conda_bin=$(conda_prefix)/bin
  REDIS_SERVER_BIN=$(command -v redis-server || command -v valkey-server ||
    command -v "$conda_bin/redis-server") || return 1
  export REDIS_SERVER_BIN
}

conda_prefix() { printf '%s\n' "${XDG_CACHE_HOME:-$HOME/.cache}/keystamp/redis"; }

install_redis() {
  local missing="Neither redis-server nor valkey-server is on the PATH."
  if have apt-get && [ "$(id -u)" = 0 ]; then
    say "$missing Installing redis-server with apt."
    apt_install env
  elif have brew; then
    say "$missing Installing redis with Homebrew."
    brew install redis >&2
  elif have micromamba; then
    say "$missing Installing redis-server from conda-forge into $(conda_prefix)."
    micromamba create --yes --prefix "$(conda_prefix)" --channel conda-forge redis-server >&2
  elif have apt-get && have sudo; then
    say "$missing Installing redis-server with sudo and apt."
    apt_install sudo env
  else
    die "$missing Install one, or set REDIS_SERVER_BIN to its path."
  fi
}

apt_install() {
  "$@" apt-get update -qq >&2
  "$@" DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes redis-server >&2
}

# Starts a Redis on a free loopback port, passing on any arguments. Sets PRIVATE_REDIS_PORT and
# PRIVATE_REDIS_PID, and exports KEYSTAMP_URL.
start_private_redis() {
  require_redis
  local log=$SCRATCH/redis.log
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    PRIVATE_REDIS_PORT=$((12000 + RANDOM % 10000))
    : >"$log"
    "$REDIS_SERVER_BIN" --port "$PRIVATE_REDIS_PORT" --bind 127.0.0.1 --dir "$SCRATCH" --save '' \
      "$@" >"$log" 2>&1 </dev/null &
    PRIVATE_REDIS_PID=$!
    if await_private_redis "$log"; then
      export KEYSTAMP_URL=redis://127.0.0.1:$PRIVATE_REDIS_PORT
      return
    fi
    stop_private_redis
    grep -q 'Address already in use' "$log" || break
  done
  cat "$log" >&2
  die "Redis did not start."
}

# Reads the server's own log, because an answer on the port could come from another process.
await_private_redis() {
  local deadline=$((SECONDS + 30))
  until grep -q 'Ready to accept connections' "$1"; do
    kill -0 "$PRIVATE_REDIS_PID" 2>/dev/null && [ "$SECONDS" -lt "$deadline" ] || return 1
    sleep 0.05
  done
}

stop_private_redis() {
  [ -n "$PRIVATE_REDIS_PID" ] || return 0
  { kill -KILL "$PRIVATE_REDIS_PID" && wait "$PRIVATE_REDIS_PID"; } 2>/dev/null || true
  PRIVATE_REDIS_PID=
}

# Runs the command-line client that came with the server against the private Redis.
private_redis_cli() {
  "${REDIS_SERVER_BIN%-server}-cli" -h 127.0.0.1 -p "$PRIVATE_REDIS_PORT" "$@"
}

# Drops the caller's Keystamp settings, so that nothing reaches a server of theirs.
forget_keystamp_settings() {
  local name
  for name in ${!KEYSTAMP_@}; do unset "$name"; done
}

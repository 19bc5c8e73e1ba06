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
  install_server redis-server redis redis-server || true
  find_redis || die "Installing Redis failed. Install a server, or set REDIS_SERVER_BIN to its path."
}

find_redis() {
  local conda_bin
  conda_bin=$(conda_prefix redis-server)/bin
  REDIS_SERVER_BIN=$(command -v redis-server || command -v valkey-server ||
    command -v "$conda_bin/redis-server") || return 1
  export REDIS_SERVER_BIN
}

conda_prefix() { printf '%s\n' "${XDG_CACHE_HOME:-$HOME/.cache}/keystamp/$1"; }

# Makes sure of PostgreSQL and MariaDB, which the test kit starts. Installs what is missing.
require_databases() {
  require_postgres
  require_database MARIADB_BIN_DIR mariadbd /usr/sbin mariadb-server mariadb mariadb
}

require_postgres() {
  require_database POSTGRES_BIN_DIR initdb "/usr/lib/postgresql/*/bin" \
    postgresql postgresql postgresql
}

# Arguments: the variable that the test kit reads, a program, where Debian keeps it, and the
# packages for install_server.
require_database() {
  if [ -n "${!1:-}" ]; then
    have "${!1}/$2" || die "$1 names a directory without $2: ${!1}"
    return
  fi
  find_database "$@" && return
  install_server "$4" "$5" "$6" || true
  find_database "$@" || die "Installing $4 failed. Install it, or set $1 to the directory of $2."
}

find_database() {
  have "$2" || compgen -G "$3/$2" >/dev/null && return
  have "$(conda_prefix "$6")/bin/$2" && export "$1=$(conda_prefix "$6")/bin"
}

# Makes sure of Node.js, from which a test invalidates. Installs it if there is none.
require_node() {
  PATH=$PATH:$(conda_prefix nodejs)/bin
  have node || install_server nodejs node nodejs || true
  have node || die "Installing Node.js failed. Install Node.js 18 or later."
}

# Arguments: the package's names in Debian, in Homebrew and in conda-forge.
install_server() {
  if have apt-get && [ "$(id -u)" = 0 ]; then
    say "Installing $1 with apt."
    apt_install "$1" env
  elif have brew; then
    say "Installing $2 with Homebrew."
    brew install "$2" >&2
  elif have micromamba; then
    say "Installing $3 from conda-forge into $(conda_prefix "$3")."
    micromamba create --yes --prefix "$(conda_prefix "$3")" --channel conda-forge "$3" >&2
  elif have apt-get && have sudo; then
    say "Installing $1 with sudo and apt."
    apt_install "$1" sudo env
  else
    return 1
  fi
}

apt_install() {
  local package=$1
  shift
  "$@" apt-get update -qq >&2
  "$@" DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends \
    "$package" >&2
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

# shellcheck shell=bash
# What each case starts with: STALLSCOPE=CLI CASE.sh OUT.stallscope [healthy], in a folder that is removed afterwards.
set -euo pipefail
unset DEBUGINFOD_URLS
STALLSCOPE=$(realpath "$(command -v "${STALLSCOPE:-stallscope-cli}")")
OUT=$(realpath -m "${1:?usage: $0 OUT.stallscope [healthy]}")
MODE=${2:-planted}
[[ $MODE == planted || $MODE == healthy ]] || { echo "unknown mode: $MODE" >&2; exit 2; }
DIR=$(mktemp -d)
cleanup() {
    if declare -F teardown >/dev/null; then teardown || true; fi
    for pid in $(jobs -pr); do kill "$pid" 2>/dev/null || true; done
    wait 2>/dev/null || true
    cd / && rm -rf "$DIR"
}
trap cleanup EXIT
trap 'exit 1' INT TERM
cd "$DIR"
pick() { if [[ $MODE == healthy ]]; then echo "$2"; else echo "$1"; fi; } # pick PLANTED HEALTHY
record() { "$STALLSCOPE" record -o "$OUT" "$@"; }
# await COMMAND…: repeats the command until it succeeds, for up to 20 s.
await() {
    for _ in {1..400}; do "$@" >/dev/null 2>&1 && return; sleep 0.05; done
    echo "timed out: $*" >&2
    return 1
}
# need PROGRAM: a case for a version that the system does not package is skipped without it.
need() { "$1" --version >/dev/null 2>&1 || { echo "needs $1 in PATH" >&2; exit 77; }; }

#!/usr/bin/env bash
# Planted: nothing. "redis-server" is attached to while one client is blocked in BLPOP and another sends a PING every PAUSE seconds.
# A right answer has no finding: the event loop and the background threads wait for new work. Both modes are the same.
# Right: nothing
PAUSE=0.25

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

redis-server --port 0 --unixsocket "$DIR/sock" --dir "$DIR" --save '' >log &
server=$!
await test -S sock
redis-cli -s sock blpop jobs 20 >/dev/null 2>&1 &
redis-cli -s sock -r 40 -i $PAUSE ping >replies 2>/dev/null &
sleep 0.5
record --pid $server --duration 2
redis-cli -s sock info stats | grep total_commands_processed

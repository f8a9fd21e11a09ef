#!/usr/bin/env bash
# Planted: one client sends DEBUG SLEEP for HOLD seconds again and again, which holds up redis's only command thread.
# Victim: "redis-server", which is attached to, and through it a client that sends GETs.
# A right answer names the sleep in debugCommand, in the middle of a turn of the event loop.
# Healthy: the other client waits as long in BLPOP, which holds up nobody.
# Right: last(who="redis-server", under="debugCommand", wait="timer")
HOLD=0.15
PAUSE=0.05

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

redis-server --port 0 --unixsocket "$DIR/sock" --dir "$DIR" --save '' --enable-debug-command yes >log &
server=$!
await redis-cli -s sock ping
read -ra slow <<<"$(pick 'debug sleep' 'blpop jobs') $HOLD"
redis-cli -s sock -r -1 -i $PAUSE "${slow[@]}" >/dev/null 2>&1 &
redis-cli -s sock -r -1 -i 0.005 get key >/dev/null 2>&1 &
sleep 0.3
record --pid $server --duration 2
redis-cli -s sock info commandstats | grep -E 'get|debug|blpop'

#!/usr/bin/env bash
# Planted: amid a steady trickle of requests, one client has Redis delete a set of MEMBERS members with DEL.
# Victim: the one turn of "redis-server", which is attached to, that frees the set.
# Healthy: the client uses UNLINK, which leaves the freeing to a background thread.
# Right: last(who="redis-server", wait="none", under="delGeneric") and ask("outliers")["causes"][0]["thread"] == "redis-server"
MEMBERS=400000
SECONDS_RECORDED=4

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

redis-server --port 0 --unixsocket sock --save "" >log &
server=$!
await redis-cli -s sock ping
redis-cli -s sock eval "for i = 1, $MEMBERS do redis.call('sadd', 'visitors', 'v' .. i) end" 0 >/dev/null
redis-cli -s sock -r -1 -i 0.01 incr hits >/dev/null &
{ sleep 2.5 && redis-cli -s sock "$(pick del unlink)" visitors >/dev/null; } &
record --pid $server --duration $SECONDS_RECORDED
redis-cli -s sock slowlog get 1

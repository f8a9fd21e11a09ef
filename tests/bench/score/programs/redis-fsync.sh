#!/usr/bin/env bash
# Planted: redis runs with appendfsync always, under one client's SETs. The server is attached to.
# Victim: the main thread of "redis-server".
# A right answer names fdatasync of the append-only file (AOF_NAME...) in flushAppendOnlyFile.
# Healthy: appendfsync no. TMPDIR must be on a real disk.
# Right: last(who="redis-server", under="flushAppendOnlyFile", wait="disk", on="$AOF_NAME")
AOF_NAME=appendonly.aof
INTERVAL=0.0005
SECONDS_RECORDED=2

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

redis-server --port 0 --unixsocket "$DIR/sock" --dir "$DIR" --save '' --appendonly yes --appendfilename $AOF_NAME \
    --appendfsync "$(pick always no)" >log &
server=$!
await redis-cli -s sock ping
redis-cli -s sock -r -1 -i $INTERVAL set key value >/dev/null 2>&1 &
record --pid $server --duration $SECONDS_RECORDED

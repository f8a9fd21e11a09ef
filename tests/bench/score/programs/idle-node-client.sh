#!/usr/bin/env bash
# Planted: nothing. Node is launched under timeout. It connects to a Redis, and sends a PING every PERIOD_MS, which is answered at once.
# A right answer has no finding: it is the side that connected, but no request is out while it waits. Both modes are the same.
# Right: nothing
PERIOD_MS=400
RUN_SECONDS=3

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

redis-server --port 0 --unixsocket "$DIR/sock" --dir "$DIR" --save '' >log &
await redis-cli -s sock ping
cat >client.js <<EOF
const redis = require('net').connect('sock').on('data', reply => process.stdout.write(reply));
setInterval(() => redis.write('PING\r\n'), $PERIOD_MS);
EOF
node --eval '' # Brings its files into the page cache.
record -- timeout $RUN_SECONDS node client.js >replies
echo "$(grep -c PONG replies) replies"

#!/usr/bin/env bash
# Planted: a timer of Node 22 runs a child with spawnSync for BLOCK seconds, in the method FUNCTION of a module.
# Victim: its event loop, and through it the "wrk" that it serves on loopback.
# A right answer names the child "sleep", and the method.
# Healthy: the same child is run with spawn.
# Right: link(wait="child") and last(who="sleep", wait="timer")
# Named: link(inside="$FUNCTION")
BLOCK=0.15
FUNCTION=queryInventory
RUN_SECONDS=2

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"
need node22

cat >app.mjs <<EOF
import child from 'node:child_process';
import http from 'node:http';
class Stock {
    $FUNCTION() { child.$(pick spawnSync spawn)('sleep', ['$BLOCK']); }
}
const server = http.createServer((_, reply) => setTimeout(() => reply.end('ok'), 1)).listen(0, '127.0.0.1', () => {
    setInterval(() => new Stock().$FUNCTION(), 200);
    child.execFile('wrk', ['-t1', '-c1', '-d${RUN_SECONDS}s', 'http://127.0.0.1:' + server.address().port], () => process.exit());
});
EOF
record -- node22 app.mjs

#!/usr/bin/env bash
# Planted: a timer of a Node HTTP server calls execFileSync("sleep") for BLOCK seconds, in FUNCTION, which blocks the event loop.
# Victim: the main thread of "node", and through it the "wrk" that it starts on loopback.
# A right answer names the synchronous call (SyncProcessRunner, ideally FUNCTION) and the child "sleep".
# Healthy: the same child is run with the asynchronous execFile.
# Right: link(who="node") and last(who="sleep", wait="timer")
# Named: link(who="node", under="$FUNCTION")
BLOCK=0.15
PERIOD_MS=200
FUNCTION=rotateKeys
RUN_SECONDS=2

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >app.js <<EOF
const child = require('child_process');
function $FUNCTION() { child.$(pick execFileSync execFile)('sleep', ['$BLOCK']); }
const server = require('http').createServer((_, reply) => setTimeout(() => reply.end('ok'), 1));
server.listen(0, '127.0.0.1', () => {
    const timer = setInterval($FUNCTION, $PERIOD_MS);
    child.execFile('wrk', ['-t1', '-c1', '-d${RUN_SECONDS}s', 'http://127.0.0.1:' + server.address().port], (_, out) => {
        console.log(out.match(/Latency.*/)[0]);
        clearInterval(timer);
        process.exit();
    });
});
EOF
record -- node app.js

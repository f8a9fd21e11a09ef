#!/usr/bin/env bash
# Planted: a Node HTTP server computes for BUSY_MS in FUNCTION whenever a report is asked for, which blocks the event loop.
# Victim: the process VICTIM, a wrk that asks for a cheap page. Server and clients are all children of the recorded shell.
# A right answer names the victim's wait for the socket, and "node" running, ideally in FUNCTION.
# Healthy: the report takes as long, on a timer.
# Right: link(who="$VICTIM", wait="socket") and last(who="node", wait="none")
# Named: last(under="$FUNCTION")
BUSY_MS=120
FUNCTION=renderReport
VICTIM=page-client
RUN_SECONDS=2

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

ln -s "$(command -v wrk)" $VICTIM
cat >app.js <<EOF
function $FUNCTION() {
    let x = 1;
    for (const end = Date.now() + $BUSY_MS; Date.now() < end;) for (let i = 0; i < 1e5; i++) x = Math.sqrt(x + i);
    return String(x);
}
const server = require('http').createServer((request, reply) => {
    if (request.url == '/report') $(pick "reply.end($FUNCTION());" "setTimeout(() => reply.end('1'), $BUSY_MS);")
    else reply.end('ok');
}).listen(0, '127.0.0.1', () => require('fs').writeFileSync('port', String(server.address().port)));
EOF
echo 'function delay() return 30 end' >pace.lua
cat >run.sh <<EOF
node app.js & server=\$!
for i in {1..200}; do [ -s port ] && break; sleep 0.05; done
url=http://127.0.0.1:\$(<port)
wrk -t1 -c1 -d${RUN_SECONDS}s -s pace.lua \$url/report >/dev/null &
./$VICTIM -t1 -c1 -d${RUN_SECONDS}s -s pace.lua \$url/ | grep -E 'Latency|Requests/sec'
kill \$server; wait
EOF
record -- bash run.sh

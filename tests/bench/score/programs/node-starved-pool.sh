#!/usr/bin/env bash
# Planted: Node queues a pbkdf2 of ITERATIONS rounds on libuv's pool of one thread before each fs call, which must wait behind it.
# Victim: the main thread of "node", which awaits ROUNDS such calls and then ends.
# A right answer leads from the main thread to the pool's thread, which runs PBKDF2. Healthy: no hash is queued.
# Right: chain[:1] and chain[0]["tid"] == chain[0]["pid"] != chain[-1]["tid"] and (last(wait="none", under="PBKDF2") or last(wait="none", under="pbkdf2"))
ITERATIONS=150000
ROUNDS=15

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >app.js <<EOF
const crypto = require('crypto'), fs = require('fs/promises');
function hashPassword() { crypto.pbkdf2('word', 'salt', $ITERATIONS, 64, 'sha512', () => {}); }
(async () => {
    const start = Date.now();
    for (let i = 0; i < $ROUNDS; i++) { $(pick 'hashPassword();' '') await fs.stat('app.js'); }
    console.log((Date.now() - start) / $ROUNDS, 'ms for each stat');
})();
EOF
record -- env UV_THREADPOOL_SIZE=1 node app.js

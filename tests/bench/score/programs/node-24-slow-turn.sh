#!/usr/bin/env bash
# Planted: every PERIOD-th turn of a timer of Node 24 computes for BUSY_MS, in the optimized FUNCTION.
# Victim: its event loop.
# A right answer names the slow turns as tasks, and the function.
# Healthy: no turn does.
# Right: kind == "slow-task" and last(wait="none")
# Named: last(inside="$FUNCTION")
PERIOD=40
BUSY_MS=120
FUNCTION=rebuildIndex
TURNS=300

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"
need node24

cat >app.js <<EOF
function $FUNCTION() {
    let x = 1;
    for (const end = Date.now() + $BUSY_MS; Date.now() < end;) for (let i = 0; i < 1e5; i++) x = Math.sqrt(x + i);
    return x;
}
let turn = 0;
const timer = setInterval(() => {
    if (++turn % $PERIOD == 0) $(pick "$FUNCTION();" ";")
    if (turn == $TURNS) clearInterval(timer);
}, 5);
EOF
record -- node24 app.js

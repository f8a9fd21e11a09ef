#!/usr/bin/env bash
# Planted: a job of a ThreadPoolExecutor sleeps HOLD seconds in HOLDER_FUNCTION, between acquire() and release().
# Victim: the main thread, which calls acquire() on the same lock in VICTIM_FUNCTION. The holder never waits for it.
# A right answer names a lock, and the pool's thread sleeping. Healthy: the sleep is after the release.
# Right: link(wait="lock") and last(wait="timer") and chain[0]["tid"] != chain[-1]["tid"]
# Named: link(inside="$VICTIM_FUNCTION") and last(who="refresher_0", inside="$HOLDER_FUNCTION")
HOLD=0.08
HOLDER_FUNCTION=reload_prices
VICTIM_FUNCTION=quote

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"
need python3.12

cat >app.py <<EOF
import concurrent.futures, threading, time
prices = threading.Lock()
def $HOLDER_FUNCTION():
    prices.acquire()
    $(pick "time.sleep($HOLD); prices.release()" "prices.release(); time.sleep($HOLD)")
def $VICTIM_FUNCTION():
    prices.acquire()
    prices.release()
with concurrent.futures.ThreadPoolExecutor(1, "refresher") as pool:
    for turn in range(1000):
        if turn % 50 == 0:
            pool.submit($HOLDER_FUNCTION)
        $VICTIM_FUNCTION()
        time.sleep(0.002)
EOF
record -- python3.12 app.py

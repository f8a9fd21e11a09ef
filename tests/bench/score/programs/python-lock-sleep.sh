#!/usr/bin/env bash
# Planted: a Python thread holds a threading.Lock across a sleep of HOLD seconds, in HOLDER_FUNCTION.
# Victim: the main thread of "python3", which takes the lock for each of REQUESTS requests in VICTIM_FUNCTION.
# A right answer names a lock, and the other thread sleeping. Healthy: the sleep is outside the lock.
# Right: link(wait="lock") and last(wait="timer") and chain[0]["tid"] != chain[-1]["tid"]
# Named: link(inside="$VICTIM_FUNCTION") and last(inside="$HOLDER_FUNCTION")
# Work: fixed
HOLD=0.08
REQUESTS=200
HOLDER_FUNCTION=renew_token
VICTIM_FUNCTION=handle_request

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >app.py <<EOF
import threading, time
token = threading.Lock()
def $HOLDER_FUNCTION():
    while True:
        with token:
            $(pick "time.sleep($HOLD)" pass)
        time.sleep($(pick 0.02 0.1))
def $VICTIM_FUNCTION():
    with token:
        pass
    time.sleep(0.002)
threading.Thread(target=$HOLDER_FUNCTION, daemon=True).start()
start = time.monotonic()
for _ in range($REQUESTS):
    $VICTIM_FUNCTION()
print(f"{time.monotonic() - start:.2f} s")
EOF
record -- "${PYTHON:-/usr/bin/python3}" app.py

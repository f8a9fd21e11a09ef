#!/usr/bin/env bash
# Planted: a Python thread computes in HOG_FUNCTION and so keeps the GIL for 5 ms whenever another thread wants it.
# Victim: the main thread of "python3", which sleeps PAUSE seconds and does a little work in VICTIM_FUNCTION, in a loop.
# A right answer names the GIL (take_gil) and the thread HOG_THREAD, ideally running HOG_FUNCTION.
# Healthy: the other thread sleeps. The threads' ids are printed.
# Right: link(wait="lock") and last(wait="none") and chain[0]["tid"] != chain[-1]["tid"]
# Named: link(inside="$VICTIM_FUNCTION") and last(under="$HOG_FUNCTION")
HOG_THREAD=report-builder
HOG_FUNCTION=crunch_numbers
VICTIM_FUNCTION=handle_request
PAUSE=0.001
RUN_SECONDS=2

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >app.py <<EOF
import threading, time
end = time.monotonic() + $RUN_SECONDS
def $HOG_FUNCTION():
    while time.monotonic() < end:
        $(pick 'sum(i * i for i in range(20000))' 'time.sleep(0.05)')
def $VICTIM_FUNCTION():
    time.sleep($PAUSE)
    return sum(range(100))
hog = threading.Thread(target=$HOG_FUNCTION, name="$HOG_THREAD")
hog.start()
n = 0
while time.monotonic() < end:
    $VICTIM_FUNCTION()
    n += 1
print("victim", threading.get_native_id(), "culprit", hog.native_id, "requests", n)
EOF
record -- "${PYTHON:-/usr/bin/python3}" app.py

#!/usr/bin/env bash
# Planted: one of the jobs of a multiprocessing.Pool's map sleeps DELAY seconds in FUNCTION, long after the others are done.
# Victim: the main thread of the parent "python3". The result reaches it through a pipe and the pool's result thread.
# A right answer leads from the parent to the worker process that sleeps. Healthy: that job is as short as the others.
# Right: last(wait="timer") and chain[0]["pid"] != chain[-1]["pid"]
# Named: last(inside="$FUNCTION")
# Work: fixed
DELAY=1.8
FUNCTION=await_licence

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >app.py <<EOF
import multiprocessing, time
def $FUNCTION():
    time.sleep($DELAY)
def convert(n):
    if n == 5 and $(pick True False):
        $FUNCTION()
    return sum(i * i for i in range(100000))
start = time.monotonic()
with multiprocessing.get_context("fork").Pool(3) as pool:
    pool.map(convert, range(12), chunksize=1)
print(f"{time.monotonic() - start:.2f} s")
EOF
record -- "${PYTHON:-/usr/bin/python3}" app.py

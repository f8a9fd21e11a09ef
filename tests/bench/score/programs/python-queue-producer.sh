#!/usr/bin/env bash
# Planted: a Python thread sleeps DELAY seconds for each item, in PRODUCER_FUNCTION, and starves the reader of a queue.Queue.
# Victim: the main thread of "python3", which gets ITEMS items in CONSUMER_FUNCTION and then ends.
# A right answer names the wait, and the producer sleeping. Python builds its conditions from locks, so either kind is right.
# Healthy: the producer does not sleep.
# Right: (link(wait="condition") or link(wait="lock")) and last(wait="timer") and chain[0]["tid"] != chain[-1]["tid"]
# Named: link(under="$CONSUMER_FUNCTION") and last(inside="$PRODUCER_FUNCTION")
# Work: fixed
DELAY=0.025
ITEMS=80
PRODUCER_FUNCTION=download_page
CONSUMER_FUNCTION=index_pages

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >app.py <<EOF
import queue, threading, time
pages = queue.Queue()
def $PRODUCER_FUNCTION(n):
    $(pick "time.sleep($DELAY)" pass)
    return n
def crawl():
    for n in range($ITEMS):
        pages.put($PRODUCER_FUNCTION(n))
def $CONSUMER_FUNCTION():
    for _ in range($ITEMS):
        pages.get()
        time.sleep(0.004)
start = time.monotonic()
threading.Thread(target=crawl).start()
$CONSUMER_FUNCTION()
print(f"{time.monotonic() - start:.2f} s")
EOF
record -- "${PYTHON:-/usr/bin/python3}" app.py

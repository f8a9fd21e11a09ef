#!/usr/bin/env bash
# Planted: asyncio.to_thread() runs HOG_FUNCTION, which computes in Python and so keeps the GIL.
# Victim: the event loop, whose VICTIM_FUNCTION wants to tick each millisecond.
# A right answer names the GIL, and the pool's thread running. Healthy: that thread sleeps.
# Right: link(wait="lock", on="GIL") and last(wait="none") and chain[0]["tid"] != chain[-1]["tid"]
# Named: last(who="asyncio_0", inside="$HOG_FUNCTION")
HOG_FUNCTION=compare_texts
VICTIM_FUNCTION=tick

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"
need python3.13

cat >app.py <<EOF
import asyncio, difflib, time
end = time.monotonic() + 2
def $HOG_FUNCTION():
    while time.monotonic() < end:
        $(pick 'difflib.SequenceMatcher(None, "stall" * 30, "scope" * 30).ratio()' 'time.sleep(0.05)')
async def $VICTIM_FUNCTION():
    while time.monotonic() < end:
        await asyncio.sleep(0.001)
async def main():
    await asyncio.gather(asyncio.to_thread($HOG_FUNCTION), $VICTIM_FUNCTION())
asyncio.run(main())
EOF
record -- python3.13 app.py

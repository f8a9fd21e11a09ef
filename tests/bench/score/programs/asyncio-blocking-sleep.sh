#!/usr/bin/env bash
# Planted: a handler of a Python asyncio server calls time.sleep(DELAY), in FUNCTION, in the middle of a turn of the event loop.
# Victim: the event loop of "python3", which is attached to. It idles between requests, for longer than it is blocked.
# A right answer names the sleep, and not the loop's wait for requests.
# Healthy: the handler awaits asyncio.sleep. The loop's own measure of how long it was blocked is printed.
# Right: last(who="python3", wait="timer") and not last(under="epoll")
# Named: last(inside="$FUNCTION")
DELAY=0.08
PAUSE=0.12
FUNCTION=check_token
SECONDS_RECORDED=2

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >server.py <<EOF
import asyncio, time
async def $FUNCTION():
    $(pick "time.sleep($DELAY)" "await asyncio.sleep($DELAY)")
async def serve(reader, writer):
    while await reader.readline():
        await $FUNCTION()
        writer.write(b"ok\n")
async def main():
    asyncio.get_running_loop().slow_callback_duration = $DELAY / 2
    await (await asyncio.start_unix_server(serve, "sock")).serve_forever()
asyncio.run(main(), debug=True)
EOF
/usr/bin/python3 server.py 2>log &
server=$!
await test -S sock
perl -MIO::Socket::UNIX -e '$s = IO::Socket::UNIX->new("sock") or die; select undef, undef, undef, $ARGV[0] while print $s "token\n" and <$s>' $PAUSE &
sleep 0.3
record --pid $server --duration $SECONDS_RECORDED
awk '/ took / { n++; s += $(NF - 1) } END { print n + 0, "slow turns,", s + 0, "s" }' log

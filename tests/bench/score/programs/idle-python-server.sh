#!/usr/bin/env bash
# Planted: nothing. An asyncio server is attached to, which hands each line to a thread pool. A client sends one every PAUSE seconds.
# A right answer has no finding: the event loop and the pool wait for new work. Both modes are the same.
# Right: nothing
PAUSE=0.25

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >server.py <<EOF
import asyncio
async def serve(reader, writer):
    while line := await reader.readline():
        writer.write(await asyncio.to_thread(line.upper))
async def main():
    await (await asyncio.start_unix_server(serve, "sock")).serve_forever()
asyncio.run(main())
EOF
"${PYTHON:-/usr/bin/python3}" server.py &
server=$!
await test -S sock
sleep 0.1
perl -MIO::Socket::UNIX -e '$| = 1; $s = IO::Socket::UNIX->new("sock") or die;
    select undef, undef, undef, $ARGV[0] while print $s "hello\n" and print scalar <$s>' $PAUSE >replies &
await test -s replies
record --pid $server --duration 2
echo "$(wc -l <replies) replies"

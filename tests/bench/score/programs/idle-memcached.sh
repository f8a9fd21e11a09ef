#!/usr/bin/env bash
# Planted: nothing. "memcached" is attached to while a client asks for a key every PAUSE seconds.
# A right answer has no finding: the workers wait for requests, and the maintenance threads pace themselves. Both modes are the same.
# Right: nothing
PAUSE=0.2

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

memcached -u root -s "$DIR/sock" -t 4 &
server=$!
await test -S sock
perl -MIO::Socket::UNIX -e '$| = 1; $s = IO::Socket::UNIX->new("sock") or die;
    select undef, undef, undef, $ARGV[0] while print $s "get key\r\n" and print scalar <$s>' $PAUSE >replies &
sleep 0.5
record --pid $server --duration 2
echo "$(wc -l <replies) replies"

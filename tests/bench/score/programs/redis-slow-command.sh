#!/usr/bin/env bash
# Planted: one client sends KEYS over KEY_COUNT keys again and again, which holds up redis's only command thread.
# Victim: the process VICTIM, a redis-benchmark that sends GETs. Server and clients are all children of the recorded shell.
# A right answer names the wait for the socket, and redis-server running keysCommand; ideally the client CULPRIT too.
# Healthy: the other client sends PING.
# Right: link(who="$VICTIM", wait="socket") and last(who="redis-server", under="keysCommand", wait="none")
KEY_COUNT=400000
VICTIM=get-client
CULPRIT=keys-client
PAUSE=0.01
RUN_SECONDS=2

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

ln -s "$(command -v redis-benchmark)" $VICTIM
ln -s "$(command -v redis-cli)" $CULPRIT
cat >run.sh <<EOF
redis-server --port 0 --unixsocket $DIR/sock --dir $DIR --save '' --enable-debug-command yes >log & server=\$!
for i in {1..100}; do [ -S sock ] && break; sleep 0.05; done
redis-cli -s sock debug populate $KEY_COUNT >/dev/null
./$CULPRIT -s sock -r -1 -i $PAUSE $(pick "keys 'nothing*'" ping) >/dev/null & slow=\$!
./$VICTIM -s sock -c 1 -n 100000000 -t get -q >/dev/null & victim=\$!
sleep $RUN_SECONDS
kill \$victim \$slow; kill \$server; wait
EOF
record -- bash run.sh

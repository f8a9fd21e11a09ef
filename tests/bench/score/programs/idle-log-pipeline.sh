#!/usr/bin/env bash
# Planted: nothing. "tail -f | grep | cat" is launched under timeout, on a log that gains a line every PAUSE seconds.
# A right answer has no finding: every stage waits for new work, and the shell for the stages. Both modes are the same.
# Right: nothing
PAUSE=0.3
RUN_SECONDS=2

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

touch app.log
while sleep $PAUSE; do echo 'warning: low on paper'; done >>app.log &
record -- timeout $RUN_SECONDS sh -c 'tail -f app.log | grep --line-buffered warning | cat >seen'
echo "$(wc -l <seen) lines"

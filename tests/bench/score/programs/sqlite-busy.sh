#!/usr/bin/env bash
# Planted: the process CULPRIT (sqlite3) keeps a write transaction on DATABASE open for HOLD seconds, waiting for its input.
# Victim: the process VICTIM (sqlite3), whose busy handler sleeps and retries a failing fcntl lock.
# A right answer names the lock on DATABASE (or at least sqlite's busy handler), and CULPRIT.
# Healthy: the culprit commits before it waits.
# Right: link(who="$VICTIM", wait="file-lock", on="$DATABASE") and link(who="$CULPRIT")
HOLD=2
DATABASE=orders.db
CULPRIT=sql-holder
VICTIM=sql-victim

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

ln -s "$(command -v sqlite3)" $CULPRIT
ln -s "$(command -v sqlite3)" $VICTIM
sqlite3 $DATABASE 'create table t(n)'
cat >run.sh <<EOF
{ echo 'begin immediate; insert into t values (1); $(pick "" "commit;")'; sleep $HOLD; echo '$(pick "commit;" "")'; } | ./$CULPRIT $DATABASE &
sleep 0.3
./$VICTIM -cmd '.timeout 8000' $DATABASE 'insert into t values (2)'
wait
EOF
record -- bash run.sh

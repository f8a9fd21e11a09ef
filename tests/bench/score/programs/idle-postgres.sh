#!/usr/bin/env bash
# Planted: nothing. PostgreSQL's postmaster is attached to while a client sends a trivial query every PAUSE_MS.
# A right answer has no finding: the backend waits for its client, and the background processes pace themselves. Both modes are the same.
# Right: nothing
PAUSE_MS=250

# shellcheck source=tests/bench/score/programs/postgres.bash
source "$(dirname "$0")/postgres.bash"

start_postgres -c fsync=on
printf '%s\n' 'select 1;' "\\sleep $PAUSE_MS ms" >query.sql
pgbench -n -f query.sql -T 30 >/dev/null 2>&1 &
sleep 0.7
record --pid "$POSTMASTER" --duration 2
psql -Atc "select count(*) || ' client' from pg_stat_activity where application_name = 'pgbench'"

#!/usr/bin/env bash
# Planted: pgbench clients commit one small insert at a time, and each commit waits for the write-ahead log to reach the disk.
# Victim: their backends (process "postgres"). The postmaster is attached to.
# A right answer names the sync of a file in pg_wal under XLogFlush, also where a backend waits for another that syncs.
# Healthy: synchronous_commit is off. TMPDIR must be on a real disk.
# Right: last(who="postgres", under="XLogFlush", wait="disk", on="pg_wal")
CLIENTS=2

# shellcheck source=tests/bench/score/programs/postgres.bash
source "$(dirname "$0")/postgres.bash"

start_postgres -c "synchronous_commit=$(pick on off)"
psql -qc 'create table events(n int)'
echo 'insert into events values (1);' >insert.sql
pgbench -n -f insert.sql -c $CLIENTS -T 30 >/dev/null 2>&1 &
sleep 0.5
record --pid "$POSTMASTER" --duration 2
psql -Atc "select count(*) || ' commits' from events"

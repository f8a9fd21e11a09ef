#!/usr/bin/env bash
# Planted: one PostgreSQL client locks a table and calls pg_sleep for HOLD seconds before it commits, over and over.
# Victim: the backends (process "postgres") of VICTIMS pgbench clients that read the table. The postmaster is attached to.
# A right answer names the lock wait (LockRelationOid) and the holder's backend in pg_sleep.
# Healthy: the client locks another table.
# Right: link(who="postgres", under="LockRelationOid", wait="lock") and last(who="postgres", under="pg_sleep")
HOLD=0.25
VICTIMS=3
RATE=100

# shellcheck source=tests/bench/score/programs/postgres.bash
source "$(dirname "$0")/postgres.bash"

start_postgres -c fsync=off
psql -qc 'create table orders(n int); create table archive(n int)'
cat >holder.sql <<EOF
begin;
lock table $(pick orders archive);
select pg_sleep($HOLD);
commit;
\sleep 30 ms
EOF
echo 'select count(*) from orders;' >victim.sql
pgbench -n -f holder.sql -T 30 >/dev/null 2>&1 &
pgbench -n -f victim.sql -c $VICTIMS -R $RATE -T 30 >/dev/null 2>&1 &
sleep 0.5
record --pid "$POSTMASTER" --duration 2

#!/usr/bin/env bash
# Planted: one PostgreSQL client updates a row, then sits idle in its transaction for HOLD_MS, over and over.
# Victim: the backends (process "postgres") of VICTIMS pgbench clients that update the same row. The postmaster is attached to.
# A right answer names a row/transaction lock wait (XactLockTableWait, ProcSleep) and the holder's backend, which is itself
# waiting for its client (secure_read). Healthy: the idle client holds another row. The backends' pids are printed.
# Right: link(who="postgres", under="XactLockTableWait", wait="lock") and link(who="postgres", under="secure_read", wait="socket")
HOLD_MS=300
VICTIMS=2
RATE=100
SECONDS_RECORDED=3
TABLE=accounts
PG_OPTIONS="-c fsync=off"

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"
PGBIN=${PGBIN:-$(printf "%s\n" /usr/lib/postgresql/*/bin | sort -V | tail -1)}
export PGHOST=$DIR PGUSER=postgres PGDATABASE=postgres PATH=$PGBIN:$PATH
as_postgres() { setpriv --reuid=postgres --regid=postgres --init-groups "$@"; }
teardown() { [[ ! -f $DIR/data/postmaster.pid ]] || as_postgres pg_ctl -s -D "$DIR/data" -m immediate stop; }
chown postgres "$DIR"
as_postgres initdb -D data -A trust --no-sync --no-locale >/dev/null
as_postgres pg_ctl -s -w -D data -l log -o "-k $DIR -c listen_addresses= -c shared_buffers=16MB $PG_OPTIONS" start
POSTMASTER=$(head -1 data/postmaster.pid)

psql -qc "create table $TABLE(id int primary key, n int); insert into $TABLE values (1,0),(2,0)"
cat >holder.sql <<EOF
begin;
update $TABLE set n=n+1 where id=$(pick 1 2);
\sleep $HOLD_MS ms
commit;
\sleep 20 ms
EOF
echo "update $TABLE set n=n+1 where id=1;" >victim.sql
PGAPPNAME=holder pgbench -n -f holder.sql -T 30 >/dev/null 2>&1 &
PGAPPNAME=victim pgbench -n -f victim.sql -c $VICTIMS -R $RATE -T 30 >/dev/null 2>&1 &
sleep 0.5
psql -Atc "select application_name, pid from pg_stat_activity where application_name in ('holder','victim')"
record --pid "$POSTMASTER" --duration $SECONDS_RECORDED

#!/usr/bin/env bash
# Planted: one MariaDB client updates a row and calls SLEEP(HOLD) before it commits, over and over. The server is attached to.
# Victim: the connection thread of "mariadbd" that serves another client, which updates the same row.
# A right answer names InnoDB's row lock, and the other connection's thread in its SLEEP().
# Healthy: the sleeper holds another row. InnoDB's own total of row lock waits is printed, in ms.
# Right: link(who="mariadbd", wait="lock") and last(who="mariadbd", under="Item_func_sleep") and chain[0]["tid"] != chain[-1]["tid"]
HOLD=0.25
SECONDS_RECORDED=2

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

mkdir data
/usr/sbin/mariadbd --no-defaults --user=root --datadir="$DIR/data" --socket="$DIR/sock" --skip-networking --skip-grant-tables \
    --innodb-buffer-pool-size=16M --innodb-log-file-size=8M --innodb-flush-log-at-trx-commit=0 2>log &
server=$!
sql() { mariadb --no-defaults --socket="$DIR/sock" --skip-column-names "$@"; }
await sql -e 'select 1'
sql -e 'create database shop; create table shop.stock(id int primary key, n int); insert into shop.stock values (1,0),(2,0)'
repeat() { for _ in {1..3000}; do echo "$1"; done | sql shop >/dev/null 2>&1; }
repeat "begin; update stock set n=n+1 where id=$(pick 1 2); do sleep($HOLD); commit; do sleep(0.02);" &
while sleep 0.02; do echo 'update stock set n=n-1 where id=1;'; done | sql --unbuffered shop >/dev/null 2>&1 &
sleep 0.3
record --pid $server --duration $SECONDS_RECORDED
sql -e "show global status where variable_name in ('Innodb_row_lock_time', 'Uptime')"
kill -KILL $server

#!/usr/bin/env bash
# Planted: nothing. nginx is launched under timeout with two workers, and a curl from outside asks for a page every PAUSE seconds.
# A right answer has no finding: the workers wait for requests, and the master for signals. Both modes are the same.
# Right: nothing
PAUSE=0.3
RUN_SECONDS=3

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >nginx.conf <<EOF
daemon off; worker_processes 2; pid $DIR/nginx.pid; error_log $DIR/error.log;
events {}
http {
    access_log off;
    client_body_temp_path t1; proxy_temp_path t2; fastcgi_temp_path t3; uwsgi_temp_path t4; scgi_temp_path t5;
    server { listen unix:$DIR/sock; return 200 "ok\n"; }
}
EOF
nginx -qt -p "$DIR" -e "$DIR/error.log" -c "$DIR/nginx.conf" # Brings its files into the page cache.
rm -f sock
while [[ ! -e stop ]]; do sleep $PAUSE; curl -s -m 1 --noproxy '*' --unix-socket sock http://localhost/ || true; done >replies &
client=$!
teardown() { touch stop; wait $client; }
record -- timeout $RUN_SECONDS nginx -p "$DIR" -e "$DIR/error.log" -c "$DIR/nginx.conf"
echo "$(grep -c ok replies) replies"

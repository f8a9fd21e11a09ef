#!/usr/bin/env bash
# Planted: nginx serves FILE with directio, 4 KiB at a time, so that its only worker reads from the disk inside the event loop.
# Victim: the "nginx" worker, and the wrk that asks for the file. The master is attached to.
# A right answer names disk reads of FILE. Healthy: the reads hit the page cache. TMPDIR must be on a real disk.
# Right: last(who="nginx", wait="disk", on="$FILE")
FILE=photo.bin
KILOBYTES=128

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

chmod 755 "$DIR"
dd if=/dev/urandom of=$FILE bs=1K count=$KILOBYTES conv=fsync status=none
chmod 644 $FILE
port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
cat >nginx.conf <<EOF
daemon off; worker_processes 1; pid $DIR/nginx.pid; error_log $DIR/error.log;
events {}
http {
    access_log off;
    client_body_temp_path t1; proxy_temp_path t2; fastcgi_temp_path t3; uwsgi_temp_path t4; scgi_temp_path t5;
    server { listen 127.0.0.1:$port; root $DIR; directio $(pick 4k off); output_buffers 32 4k; }
}
EOF
nginx -p "$DIR" -e "$DIR/error.log" -c "$DIR/nginx.conf" &
master=$!
await curl -fsI --noproxy '*' "http://127.0.0.1:$port/$FILE"
wrk -t1 -c4 -d4s "http://127.0.0.1:$port/$FILE" >wrk.log &
client=$!
record --pid $master --duration 2
wait $client
grep -E 'Latency|Requests/sec|Non-2xx' wrk.log

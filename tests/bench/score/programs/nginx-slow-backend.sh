#!/usr/bin/env bash
# Planted: nginx proxies to a loopback TCP backend that sleeps DELAY seconds in FUNCTION for every request.
# Victim: "wrk", and the "nginx" worker between them. All are children of the recorded shell.
# A right answer names the wait for the upstream socket, and the process BACKEND sleeping (in FUNCTION).
# Healthy: the backend does not sleep.
# Right: link(who="nginx", wait="socket") and last(who="$BACKEND", inside="$FUNCTION", wait="timer")
DELAY=0.05
BACKEND=slow-backend
FUNCTION=query_inventory
RUN_SECONDS=2

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

read -r front back < <(python3 -c '
import socket
s = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*[x.getsockname()[1] for x in s])')
cat >backend.c <<EOF
#include <arpa/inet.h>
#include <unistd.h>
__attribute__((noinline)) void $FUNCTION(void) { if ($(pick 1 0)) usleep($DELAY * 1e6); }
int main(void) {
    static const char reply[] = "HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nok";
    struct sockaddr_in a = {AF_INET, htons($back), {htonl(INADDR_LOOPBACK)}};
    int s = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(s, (void *)&a, sizeof a) || listen(s, 64)) return 1;
    for (char b[4096];;) {
        int c = accept(s, 0, 0);
        if (read(c, b, sizeof b) > 0) { $FUNCTION(); send(c, reply, sizeof reply - 1, MSG_NOSIGNAL); }
        close(c);
    }
}
EOF
gcc -O1 -g -o $BACKEND backend.c
cat >nginx.conf <<EOF
daemon off; worker_processes 1; pid $DIR/nginx.pid; error_log $DIR/error.log;
events {}
http {
    access_log off;
    client_body_temp_path $DIR/t1; proxy_temp_path $DIR/t2; fastcgi_temp_path $DIR/t3; uwsgi_temp_path $DIR/t4; scgi_temp_path $DIR/t5;
    server { listen 127.0.0.1:$front; location / { proxy_pass http://127.0.0.1:$back; } }
}
EOF
cat >run.sh <<EOF
./$BACKEND & backend=\$!
nginx -p $DIR -e $DIR/error.log -c $DIR/nginx.conf & proxy=\$!
for i in {1..100}; do [ -s nginx.pid ] && break; sleep 0.05; done; sleep 0.1
wrk -t1 -c1 -d${RUN_SECONDS}s http://127.0.0.1:$front/ | grep -E 'Latency|Requests/sec|Non-2xx'
kill \$proxy \$backend; wait
EOF
record -- bash run.sh

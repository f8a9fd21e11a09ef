#!/usr/bin/env bash
# Planted: a logging handler takes SLOW seconds for each record of a background thread, in HOLDER_FUNCTION.
# Victim: the threads of http.server, which log through the same handler in VICTIM_FUNCTION.
# A right answer names the handler's lock, and the thread THREAD sleeping. Healthy: that thread has a handler of its own.
# Right: link(wait="lock") and last(wait="timer")
# Named: link(inside="$VICTIM_FUNCTION", wait="lock") and last(who="$THREAD", inside="$HOLDER_FUNCTION")
SLOW=0.1
THREAD=audit-log-uploader
HOLDER_FUNCTION=upload
VICTIM_FUNCTION=do_GET

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"
need python3.11

cat >app.py <<EOF
import http.server, logging, os, threading, time, urllib.request
def $HOLDER_FUNCTION():
    time.sleep($SLOW)
class Remote(logging.Handler):
    def emit(self, record):
        if record.name == "audit":
            $HOLDER_FUNCTION()
shared = Remote()
logging.getLogger("web").addHandler(shared)
logging.getLogger("audit").addHandler($(pick shared 'Remote()'))
class Page(http.server.BaseHTTPRequestHandler):
    def $VICTIM_FUNCTION(self):
        logging.getLogger("web").warning("GET")
        self.send_response_only(204)
        self.end_headers()
def audit():
    while True:
        logging.getLogger("audit").warning("alive")
        time.sleep(0.02)
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Page)
threading.Thread(target=server.serve_forever, daemon=True).start()
threading.Thread(target=audit, name="$THREAD", daemon=True).start()
client = urllib.request.build_opener(urllib.request.ProxyHandler({}))
for _ in range(60):
    client.open(f"http://127.0.0.1:{server.server_port}/").close()
    time.sleep(0.005)
os._exit(0)  # logging would wait for every handler's lock
EOF
record -- python3.11 app.py

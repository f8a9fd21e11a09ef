#!/usr/bin/env bash
# Planted: curl fetches PAGES pages in turn from a Ruby server on loopback, which sleeps DELAY seconds for each, in METHOD.
# Victim: "curl". Both are children of the recorded shell.
# A right answer names the socket at 127.0.0.1, and "ruby" sleeping. Healthy: it does not sleep. curl's own total is printed.
# Right: link(who="curl", wait="socket", on="127.0.0.1") and last(who="ruby", wait="timer")
# Named: last(inside="$METHOD")
# Work: fixed
PAGES=25
DELAY=0.08
METHOD=render_page

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >server.rb <<EOF
require 'socket'
def $METHOD
  $(pick "sleep $DELAY" "")
  "HTTP/1.1 200 OK\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
end
server = TCPServer.new('127.0.0.1', 0)
File.write('port', "#{server.addr[1]}\n")
$PAGES.times do
  client = server.accept
  nil until client.gets.to_s.strip.empty?
  client.write($METHOD)
  client.close
end
EOF
mkfifo port
cat >run.sh <<EOF
ruby --disable-gems server.rb &
read -r port <port
curl -q -sS --noproxy '*' -w '%{time_total}\n' "http://127.0.0.1:\$port/[1-$PAGES]" >seconds
wait
EOF
record -- bash run.sh
awk '{ sum += $1 } END { print NR, "pages,", sum, "s" }' seconds

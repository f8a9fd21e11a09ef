#!/usr/bin/env bash
# Planted: a Python service runs a report again and again, and waits for the child before it reads the child's pipe. Once the
# report outgrows the pipe, both hang. That is during a flight recording, and before the KEEP seconds that it keeps.
# Victim: "python3", in FUNCTION, and its child "seq".
# A right answer names a deadlock of the wait for the child and the child's wait for the pipe.
# Healthy: the parent reads first. The count of finished reports is printed, and where the parent is.
# Right: kind == "deadlock" and link(who="python3", wait="child") and link(who="seq", wait="pipe")
KEEP=1
SECONDS_RECORDED=4
FUNCTION=run_report

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >service.py <<EOF
import itertools, subprocess, time
def $FUNCTION(rows):
    child = subprocess.Popen(["seq", str(rows)], stdout=subprocess.PIPE)
    $(pick 'child.wait()' '')
    return child.communicate()[0]
for n in itertools.count():
    print(n, "reports", flush=True)
    $FUNCTION(100 if n < 12 else 20000)
    time.sleep(0.1)
EOF
/usr/bin/python3 service.py >progress &
service=$!
await test -s progress
record --pid $service --keep-last $KEEP --duration $SECONDS_RECORDED
echo "$(tail -1 progress), in $(<"/proc/$service/wchan")"

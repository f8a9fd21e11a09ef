#!/usr/bin/env bash
# Planted: a busy process runs in a new cgroup whose CPU quota is QUOTA_US in every PERIOD_US.
# Victim: "sha256sum", which is attached to.
# A right answer names CPU quota throttling and the cgroup, and blames no other process.
# Healthy: the same cgroup with no quota. Needs root; the kernel's own throttling figures are printed.
# Right: last(who="sha256sum", wait="quota", on="quota-case")
QUOTA_US=10000
PERIOD_US=100000
RUN_SECONDS=2
GROUP_NAME=quota-case-$$

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

if [[ -f /sys/fs/cgroup/cgroup.controllers ]]; then group=/sys/fs/cgroup/$GROUP_NAME; else group=/sys/fs/cgroup/cpu/$GROUP_NAME; fi
mkdir "$group"
teardown() { [[ -z ${victim:-} ]] || { kill "$victim"; wait "$victim"; } 2>/dev/null; rmdir "$group"; }
if [[ -f $group/cgroup.controllers ]]; then
    echo "$(pick $QUOTA_US max) $PERIOD_US" >"$group/cpu.max"
else
    echo $PERIOD_US >"$group/cpu.cfs_period_us"
    pick $QUOTA_US -1 >"$group/cpu.cfs_quota_us"
fi
sha256sum /dev/zero &
victim=$!
echo $victim >"$group/cgroup.procs"
record --pid $victim --duration $RUN_SECONDS
grep throttled "$group/cpu.stat"

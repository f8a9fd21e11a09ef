#!/usr/bin/env bash
# Planted: gzip is bound to one core, and so is the busy process CULPRIT, at a higher priority.
# Victim: "gzip". CULPRIT is no part of the recorded program.
# A right answer names the wait for the core, and CULPRIT. Healthy: CULPRIT is not started. The shell's own times are printed.
# Right: link(who="gzip", wait="core", on="$CULPRIT")
CULPRIT=virus-scan
ORDERS=1000000

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

core=$(($(nproc) - 1))
seq $ORDERS >orders.log
ln -s "$(command -v md5sum)" $CULPRIT
if [[ $MODE == planted ]]; then taskset -c $core nice -n -10 timeout 20 ./$CULPRIT /dev/zero & fi
record -- taskset -c $core nice -n -4 bash -c 'time gzip -6 orders.log'

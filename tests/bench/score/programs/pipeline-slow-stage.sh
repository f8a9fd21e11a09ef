#!/usr/bin/env bash
# Planted: in "cat | xz | cksum", xz compresses at a slow level.
# Victim: "cat", which waits for room in its pipe, and "cksum", which waits for input.
# A right answer names a pipe, and "xz" running. Healthy: the stage is "zstd -1". The shell's own times are printed.
# Right: link(wait="pipe") and last(who="xz", wait="none")
# Work: fixed
MEGABYTES=2

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

head -c ${MEGABYTES}M /dev/urandom | base64 >orders.log
record -- bash -c "time cat orders.log | $(pick 'xz -T1 -6' 'zstd -1') | cksum"

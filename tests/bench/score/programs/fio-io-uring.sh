#!/usr/bin/env bash
# Planted: fio does random 4 KiB direct reads through io_uring, one at a time.
# Victim: the job's process, "fio", a child of the recorded "fio".
# A right answer names disk reads of FILE, and the drive.
# Healthy: the reads hit the page cache. TMPDIR must be on a real disk.
# Right: last(wait="disk", on="$FILE")
FILE=table.dat
MEGABYTES=64
RUN_SECONDS=2
ENGINE=io_uring
COLD=--direct=1

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

dd if=/dev/zero of=$FILE bs=1M count=$MEGABYTES conv=fsync status=none
record -- fio --name=reader --filename=$FILE --ioengine=$ENGINE --rw=randread --bs=4k --iodepth=1 \
    "$(pick $COLD --invalidate=0)" --time_based --runtime=$RUN_SECONDS --output=fio.log
grep -E 'IOPS=|cpu +:' fio.log

#!/usr/bin/env bash
# Planted: fio does random 4 KiB direct writes through libaio, DEPTH at a time, and waits for them in io_getevents.
# Victim: the job's process, "fio", a child of the recorded "fio".
# A right answer names the disk, and FILE. Healthy: the writes go to the page cache. TMPDIR must be on a real disk.
# Right: last(who="fio", wait="disk", on="$FILE")
FILE=journal.dat
MEGABYTES=32
DEPTH=1
RUN_SECONDS=2

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

dd if=/dev/zero of=$FILE bs=1M count=$MEGABYTES conv=fsync status=none
record -- fio --name=writer --filename=$FILE --ioengine=libaio --rw=randwrite --bs=4k --iodepth=$DEPTH \
    "$(pick --direct=1 --invalidate=0)" --time_based --runtime=$RUN_SECONDS --output=fio.log
grep -E 'IOPS=|cpu +:' fio.log

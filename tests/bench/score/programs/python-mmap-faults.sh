#!/usr/bin/env bash
# Planted: Python reads one byte of each page of a mapped FILE, in random order, with none of it in the page cache.
# Victim: "python3", in FUNCTION, which makes no system call while it waits.
# A right answer names the disk and FILE. Healthy: the file is cached. TMPDIR must be on a real disk. The major faults are printed.
# Right: last(who="python3", wait="disk", on="$FILE")
# Named: last(inside="$FUNCTION")
FILE=index.bin
MEGABYTES=48
FUNCTION=probe_index

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

dd if=/dev/urandom of=$FILE bs=1M count=$MEGABYTES conv=fsync status=none
[[ $MODE == healthy ]] || dd if=$FILE iflag=nocache count=0 status=none
cat >app.py <<EOF
import mmap, random, resource, time
def $FUNCTION(index, offsets):
    return sum(index[offset] for offset in offsets)
with open("$FILE", "rb") as file:
    index = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
index.madvise(mmap.MADV_RANDOM)
offsets = list(range(0, len(index), mmap.PAGESIZE))
random.Random(1).shuffle(offsets)
start, cpu = time.monotonic(), time.process_time()
$FUNCTION(index, offsets)
print(resource.getrusage(resource.RUSAGE_SELF).ru_majflt, "major faults,",
      f"{time.monotonic() - start:.2f} s, {time.process_time() - cpu:.2f} s on a core")
EOF
record -- /usr/bin/python3 app.py

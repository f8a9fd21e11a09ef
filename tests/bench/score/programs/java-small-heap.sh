#!/usr/bin/env bash
# Planted: a Java program keeps LIVE_OBJECTS objects in a heap that they nearly fill, so the parallel collector runs all the time.
# Victim: the thread VICTIM_THREAD of "java", whose own allocations set the collections off.
# A right answer names the collector's pauses. Healthy: the heap is ample. The JVM's own total of pauses is printed.
# Right: link(wait="collector") or kind == "collector-pause"
LIVE_OBJECTS=1000000
ALLOCATIONS=700000
VICTIM_THREAD=importer

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >Importer.java <<EOF
public class Importer {
    static final Object[] rows = new Object[$LIVE_OBJECTS];
    static volatile Object scratch;
    public static void main(String[] args) {
        new Thread(() -> {
            for (int i = 0; i < rows.length; i++) rows[i] = new int[2];
            for (int i = 0; i < $ALLOCATIONS; i++) scratch = new byte[200];
        }, "$VICTIM_THREAD").start();
    }
}
EOF
javac -J-XX:TieredStopAtLevel=1 Importer.java
record -- java -XX:+UseParallelGC -XX:-UseGCOverheadLimit "-Xms$(pick 36m 600m)" "-Xmx$(pick 36m 600m)" "-Xmn$(pick 12m 400m)" \
    -Xlog:gc:file=gc.log -cp . Importer
awk '/Pause/ { n++; ms += $NF } END { print n + 0, "pauses,", ms + 0, "ms" }' gc.log

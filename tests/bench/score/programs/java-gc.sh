#!/usr/bin/env bash
# Planted: the thread CULPRIT_THREAD calls System.gc() every PAUSE_MS over LIVE_OBJECTS live objects: stop-the-world pauses.
# Victim: the thread VICTIM_THREAD of "java", which wants to run every millisecond.
# A right answer names a safepoint or GC pause, and the "VM Thread" or "GC Thread#N" collecting; ideally CULPRIT_THREAD too.
# Healthy: no System.gc(). The JVM's own total of pauses is printed.
# Right: link(wait="collector") or kind == "collector-pause"
LIVE_OBJECTS=2000000
PAUSE_MS=30
CULPRIT_THREAD=janitor
VICTIM_THREAD=request
RUN_MS=2000

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >App.java <<EOF
public class App {
    static Object[] live = new Object[$LIVE_OBJECTS];
    static void nap(long ms) { try { Thread.sleep(ms); } catch (InterruptedException e) {} }
    public static void main(String[] args) {
        for (int i = 0; i < live.length; i++) live[i] = new int[2];
        long end = System.currentTimeMillis() + $RUN_MS;
        new Thread(() -> { while (System.currentTimeMillis() < end) { $(pick "System.gc();" "") nap($PAUSE_MS); } }, "$CULPRIT_THREAD").start();
        new Thread(() -> { while (System.currentTimeMillis() < end) nap(1); }, "$VICTIM_THREAD").start();
    }
}
EOF
javac -J-XX:TieredStopAtLevel=1 App.java
record -- java -XX:+UseG1GC -Xms400m -Xmx400m -Xmn200m -Xlog:gc:file=gc.log -cp . App
awk '/Pause/ { n++; ms += $NF } END { print n + 0, "pauses,", ms + 0, "ms" }' gc.log

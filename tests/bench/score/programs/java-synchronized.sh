#!/usr/bin/env bash
# Planted: a Java thread holds a monitor (synchronized) across a Thread.sleep of HOLD_MS, in HOLDER_METHOD.
# Victim: the thread VICTIM_THREAD of "java", which enters the monitor in VICTIM_METHOD.
# A right answer names a contended monitor and the thread HOLDER_THREAD sleeping, ideally in HOLDER_METHOD.
# Healthy: the sleep is outside the monitor.
# Right: link(who="$VICTIM_THREAD", wait="lock") and last(who="$HOLDER_THREAD", wait="timer")
# Named: link(inside="$VICTIM_METHOD") and last(inside="$HOLDER_METHOD")
HOLD_MS=100
HOLDER_THREAD=refresher
HOLDER_METHOD=refreshCache
VICTIM_THREAD=request
VICTIM_METHOD=handleRequest
RUN_MS=2000

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >App.java <<EOF
public class App {
    static final Object lock = new Object();
    static final long end = System.currentTimeMillis() + $RUN_MS;
    static int n;
    static void nap(long ms) { try { Thread.sleep(ms); } catch (InterruptedException e) {} }
    static void $HOLDER_METHOD() { synchronized (lock) { n++; $(pick "nap($HOLD_MS);" "") } nap($(pick 10 $HOLD_MS)); }
    static void $VICTIM_METHOD() { synchronized (lock) { n++; } nap(2); }
    public static void main(String[] args) {
        new Thread(() -> { while (System.currentTimeMillis() < end) $HOLDER_METHOD(); }, "$HOLDER_THREAD").start();
        new Thread(() -> { while (System.currentTimeMillis() < end) $VICTIM_METHOD(); }, "$VICTIM_THREAD").start();
    }
}
EOF
javac -J-XX:TieredStopAtLevel=1 App.java
record -- java -cp . App

#!/usr/bin/env bash
# Planted: a thread of Java 21 holds a write lock across a Thread.sleep of HOLD_MS, in HOLDER_METHOD.
# Victim: the thread VICTIM_THREAD, which takes the read lock in the compiled VICTIM_METHOD.
# A right answer names a lock, and both threads by their whole names.
# Healthy: the sleep is outside the lock.
# Right: link(who="$VICTIM_THREAD", wait="lock") and last(who="$HOLDER_THREAD", wait="timer")
# Named: link(inside="$VICTIM_METHOD") and last(inside="$HOLDER_METHOD")
HOLD_MS=90
HOLDER_THREAD=price-list-reloader
HOLDER_METHOD=reloadPrices
VICTIM_THREAD=price-list-reader-1
VICTIM_METHOD=quotePrice
RUN_MS=2000

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"
need java21

cat >Prices.java <<EOF
import java.util.concurrent.locks.ReentrantReadWriteLock;
public class Prices {
    static final ReentrantReadWriteLock table = new ReentrantReadWriteLock();
    static void nap(long ms) { try { Thread.sleep(ms); } catch (InterruptedException e) {} }
    static void $HOLDER_METHOD() {
        table.writeLock().lock();
        $(pick "nap($HOLD_MS);" "")
        table.writeLock().unlock();
        nap($(pick 20 $((HOLD_MS + 20))));
    }
    static void $VICTIM_METHOD() { table.readLock().lock(); table.readLock().unlock(); }
    public static void main(String[] args) {
        for (int i = 0; i < 100000; i++) $VICTIM_METHOD();
        long end = System.currentTimeMillis() + $RUN_MS;
        new Thread(() -> { while (System.currentTimeMillis() < end) $HOLDER_METHOD(); }, "$HOLDER_THREAD").start();
        new Thread(() -> { while (System.currentTimeMillis() < end) { $VICTIM_METHOD(); nap(2); } }, "$VICTIM_THREAD").start();
    }
}
EOF
javac -J-XX:TieredStopAtLevel=1 Prices.java
record -- java21 -cp . Prices

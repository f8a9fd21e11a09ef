#!/usr/bin/env bash
# Planted: a Java thread holds a ReentrantLock across a Thread.sleep of HOLD_MS, in HOLDER_METHOD.
# Victim: the thread VICTIM_THREAD of "java", which takes the lock for each of REQUESTS requests in VICTIM_METHOD.
# A right answer names a lock, though the JVM parks on a condition variable, and the thread HOLDER_THREAD sleeping.
# Healthy: the sleep is outside the lock.
# Right: link(who="$VICTIM_THREAD", wait="lock") and last(who="$HOLDER_THREAD", wait="timer")
# Named: link(under="$VICTIM_METHOD") and last(inside="$HOLDER_METHOD")
# Work: fixed
HOLD_MS=90
REQUESTS=200
HOLDER_THREAD=auditor
HOLDER_METHOD=auditLedger
VICTIM_THREAD=teller
VICTIM_METHOD=postEntry

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >Bank.java <<EOF
import java.util.concurrent.locks.ReentrantLock;
public class Bank {
    static final ReentrantLock ledger = new ReentrantLock();
    static void nap(long ms) { try { Thread.sleep(ms); } catch (InterruptedException e) {} }
    static void $HOLDER_METHOD() throws InterruptedException {
        ledger.lock();
        try { $(pick "Thread.sleep($HOLD_MS);" "") } finally { ledger.unlock(); }
        nap($(pick 20 $((HOLD_MS + 20))));
    }
    static void $VICTIM_METHOD() { ledger.lock(); ledger.unlock(); nap(2); }
    public static void main(String[] args) {
        Thread holder = new Thread(() -> { try { for (;;) $HOLDER_METHOD(); } catch (InterruptedException e) {} }, "$HOLDER_THREAD");
        holder.setDaemon(true);
        holder.start();
        new Thread(() -> {
            long start = System.currentTimeMillis();
            for (int i = 0; i < $REQUESTS; i++) $VICTIM_METHOD();
            System.out.printf("%d ms%n", System.currentTimeMillis() - start);
            holder.interrupt();
        }, "$VICTIM_THREAD").start();
    }
}
EOF
javac -J-XX:TieredStopAtLevel=1 Bank.java
record -- java -cp . Bank

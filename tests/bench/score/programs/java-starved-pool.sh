#!/usr/bin/env bash
# Planted: a Java pool of one thread, POOL_THREAD, gets both quick lookups and exports that sleep EXPORT_MS in SLOW_METHOD.
# Victim: the thread VICTIM_THREAD of "java", whose Future.get() in VICTIM_METHOD waits behind the exports.
# A right answer names the wait for the future, and POOL_THREAD sleeping.
# Healthy: the exports have a pool of their own. The time spent in get() is printed.
# Right: link(who="$VICTIM_THREAD", wait="condition") and last(who="$POOL_THREAD", wait="timer")
# Named: link(inside="$VICTIM_METHOD") and last(inside="$SLOW_METHOD")
EXPORT_MS=150
REQUESTS=120
POOL_THREAD=shared-pool
VICTIM_THREAD=checkout
VICTIM_METHOD=lookUpCart
SLOW_METHOD=exportLedger

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >Shop.java <<EOF
import java.util.concurrent.*;
public class Shop {
    static ExecutorService pool(String name) {
        return Executors.newSingleThreadExecutor(job -> { Thread t = new Thread(job, name); t.setDaemon(true); return t; });
    }
    static final ExecutorService lookups = pool("$POOL_THREAD"), exports = $(pick lookups 'pool("export-pool")');
    static void nap(long ms) { try { Thread.sleep(ms); } catch (InterruptedException e) {} }
    static void $SLOW_METHOD() { nap($EXPORT_MS); }
    static long $VICTIM_METHOD() {
        long asked = System.nanoTime();
        try { lookups.submit(() -> 1).get(); } catch (Exception e) { throw new RuntimeException(e); }
        return System.nanoTime() - asked;
    }
    public static void main(String[] args) {
        new Thread(() -> {
            long start = System.nanoTime(), waited = 0;
            for (int i = 0; i < $REQUESTS; i++) {
                if (i % 10 == 0) exports.execute(Shop::$SLOW_METHOD);
                waited += $VICTIM_METHOD();
                nap(3);
            }
            System.out.println(waited / 1000000 + " ms in get(), of " + (System.nanoTime() - start) / 1000000);
        }, "$VICTIM_THREAD").start();
    }
}
EOF
javac -J-XX:TieredStopAtLevel=1 Shop.java
record -- java -cp . Shop

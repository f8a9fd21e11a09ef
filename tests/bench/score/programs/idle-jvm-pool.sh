#!/usr/bin/env bash
# Planted: nothing. A JVM is attached to whose scheduler hands a tiny task to a pool of four threads every PERIOD_MS.
# A right answer has no finding: the pool and the JVM's own threads wait for work, and the main thread for the pool's end.
# Both modes are the same.
# Right: nothing
PERIOD_MS=200

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >Service.java <<EOF
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
public class Service {
    public static void main(String[] args) throws Exception {
        AtomicInteger beats = new AtomicInteger();
        ThreadPoolExecutor pool = (ThreadPoolExecutor) Executors.newFixedThreadPool(4);
        pool.prestartAllCoreThreads();
        Executors.newScheduledThreadPool(1).scheduleAtFixedRate(() -> pool.execute(beats::incrementAndGet), 0, $PERIOD_MS, TimeUnit.MILLISECONDS);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println(beats + " tasks")));
        new java.io.File("ready").createNewFile();
        pool.awaitTermination(30, TimeUnit.SECONDS);
        System.exit(0);
    }
}
EOF
javac -J-XX:TieredStopAtLevel=1 Service.java
java -cp . Service &
pid=$!
await test -e ready
sleep 0.7
record --pid $pid --duration 2

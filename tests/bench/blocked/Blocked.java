// Threads that stay blocked, for compare-stacks. It ends with its input.
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

public class Blocked {
    static final Object monitor = new Object();
    static final ReentrantLock lock = new ReentrantLock();
    static final CountDownLatch held = new CountDownLatch(1);
    static volatile int sum;

    static void inner(boolean stays) {
        sum++;
        LockSupport.parkNanos(stays ? Long.MAX_VALUE : 0);
    }
    static void middle(boolean stays) { inner(stays); }
    static void outer(boolean stays) {
        for (int i = 0; i < 2; i++)
            middle(stays);
    }
    static void hold() {
        lock.lock();
        synchronized (monitor) {
            held.countDown();
            try { Thread.sleep(Long.MAX_VALUE); } catch (InterruptedException e) { throw new Error(e); }
        }
    }
    static void enter() {
        synchronized (monitor) { sum++; }
    }
    static void recurse(int depth) {
        if (depth > 0) recurse(depth - 1); else lock.lock();
    }
    public static void main(String[] args) throws Exception {
        new Thread(Blocked::hold, "holder-of-both-the-locks").start();
        held.await();
        new Thread(Blocked::enter, "waiter-for-the-monitor").start();
        new Thread(() -> recurse(20), "waiter-für-the-lock-名").start();
        Executors.newSingleThreadExecutor().submit(() -> sum++).get();
        for (int i = 0; i < 50_000; i++) outer(false);
        new Thread(() -> outer(true), "in-compiled-code").start();
        Thread.sleep(300);
        System.out.println("ready");
        System.in.read();
        System.exit(0);
    }
}

#!/usr/bin/env bash
# Planted: a goroutine's call into C, from HOLDER_FUNCTION, sleeps HOLD_MS with a C mutex. The binary is stripped.
# Victim: the main goroutine, whose VICTIM_FUNCTION calls C code that takes the same mutex.
# A right answer names the mutex, and the other thread sleeping. Healthy: the sleep is outside the lock.
# Right: link(wait="lock") and last(wait="timer")
# Named: link(under="main.$VICTIM_FUNCTION") and last(under="main.$HOLDER_FUNCTION")
HOLD_MS=80
HOLDER_FUNCTION=compactIndex
VICTIM_FUNCTION=lookUp

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >main.go <<EOF
package main

// #include <pthread.h>
// #include <unistd.h>
// static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
// static void hold(int ms) { pthread_mutex_lock(&mutex); if (ms) usleep(ms * 1000); pthread_mutex_unlock(&mutex); }
import "C"
import "time"

func $HOLDER_FUNCTION() { C.hold($(pick $HOLD_MS 0)); time.Sleep($(pick 20 100) * time.Millisecond) }
func $VICTIM_FUNCTION() { C.hold(0); time.Sleep(2 * time.Millisecond) }

func main() {
	go func() { for { $HOLDER_FUNCTION() } }()
	for i := 0; i < 200; i++ { $VICTIM_FUNCTION() }
}
EOF
GOCACHE=${GOCACHE:-$DIR/cache} go build -ldflags '-s -w' -o indexer main.go
record -- ./indexer

#!/usr/bin/env bash
# Planted: a goroutine holds a sync.Mutex across a time.Sleep of HOLD_MS, in HOLDER_FUNCTION. The binary is stripped (.gopclntab still has the names).
# Victim: the main goroutine of the process PROGRAM, which takes the mutex in VICTIM_FUNCTION.
# A right answer names sync.(*Mutex).Lock and main.HOLDER_FUNCTION sleeping, or says that goroutine waits cannot be seen.
# Healthy: the sleep is outside the lock.
# Right: any("oroutine" in w for w in ask("info")["warnings"]) or link(inside="$VICTIM_FUNCTION", wait="lock")
# Named: any(f.startswith("runtime.") for s in ask("stalls") for f in s["stack"])
HOLD_MS=100
PROGRAM=goapp
HOLDER_FUNCTION=refreshCache
VICTIM_FUNCTION=handleRequest
RUN_MS=2000
LDFLAGS='-s -w'

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >main.go <<EOF
package main

import ("sync"; "time")

var mu sync.Mutex

//go:noinline
func $HOLDER_FUNCTION() {
	mu.Lock()
	time.Sleep($(pick $HOLD_MS 0) * time.Millisecond)
	mu.Unlock()
	time.Sleep($(pick 10 $HOLD_MS) * time.Millisecond)
}

//go:noinline
func $VICTIM_FUNCTION() { mu.Lock(); mu.Unlock(); time.Sleep(2 * time.Millisecond) }

func main() {
	go func() { for { $HOLDER_FUNCTION() } }()
	for end := time.Now().Add($RUN_MS * time.Millisecond); time.Now().Before(end); { $VICTIM_FUNCTION() }
}
EOF
GOCACHE=${GOCACHE:-$DIR/cache} go build -ldflags "$LDFLAGS" -o $PROGRAM main.go
record -- ./$PROGRAM

// Sleeps in three ways. Before each it prints its own functions on the stack as Go knows them, innermost first.
package main

// #include <unistd.h>
// extern void calledBack(void);
// static void call_back(void) { calledBack(); }
import "C"

import (
	"fmt"
	"runtime"
	"strings"
	"syscall"
)

// Returns the microseconds to sleep, so that it can stand on the sleep's line.
//
//go:noinline
func dump() int64 {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers)])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if strings.HasPrefix(frame.Function, "main.") && !strings.HasPrefix(frame.Function, "main._") {
			fmt.Printf("%s@%s:%d\t", frame.Function, frame.File, frame.Line)
		}
	}
	fmt.Println()
	return 100000
}

//go:noinline
func nap() {
	for left := (syscall.Timespec{Nsec: 1000 * dump()}); syscall.Nanosleep(&left, &left) != nil; {
	}
}

func inlined() { nap() }

//go:noinline
func napInC() { C.usleep(C.uint(dump())) }

func main() {
	inlined()
	napInC()
	C.call_back()
}

// Spends its time on other stacks than its goroutine's: in C, in the vDSO, and in the runtime.
package main

/*
static volatile long sink;
__attribute__((noinline)) static void in_c(void) {
  register long i __asm__("rbp");
  for (i = 0; i < 1000000; i++) { __asm__ volatile("" : "+r"(i)); sink++; }
}
*/
import "C"
import (
	"runtime"
	"time"
)

//go:noinline
func viaC() { C.in_c() }

//go:noinline
func readClock() {
	for start := time.Now(); time.Since(start) < time.Millisecond; {
	}
}

//go:noinline
func listCallers() {
	var frames [8]uintptr
	for i := 0; i < 12000; i++ {
		runtime.Callers(0, frames[:])
	}
}

func main() {
	for i := 0; i < 200; i++ {
		viaC()
		readClock()
		listCallers()
	}
}

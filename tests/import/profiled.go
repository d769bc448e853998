// Writes cpu.pprof and heap.pprof of itself, with an inlined call and a recursion.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
	"time"
)

var (
	sum  uint64
	kept [][]byte
	last []byte
)

func step(x uint64) uint64 {
	return (x*x + 7) % 1000003 % (x | 1024)
}

func descend(depth int) {
	for i := 0; i < 10000; i++ {
		sum = step(sum)
	}
	if depth > 0 {
		descend(depth - 1)
	}
}

//go:noinline
func keep() {
	kept = append(kept, make([]byte, 1<<20))
}

//go:noinline
func drop() {
	last = make([]byte, 1<<16)
}

func create(name string) *os.File {
	file, err := os.Create(name)
	if err != nil {
		panic(err)
	}
	return file
}

func main() {
	pprof.StartCPUProfile(create("cpu.pprof"))
	for start := time.Now(); time.Since(start) < time.Second; {
		descend(3)
	}
	pprof.StopCPUProfile()

	for i := 0; i < 20; i++ {
		keep()
	}
	for i := 0; i < 1000; i++ {
		drop()
	}
	runtime.GC()
	pprof.WriteHeapProfile(create("heap.pprof"))
}

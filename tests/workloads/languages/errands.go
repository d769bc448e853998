// Runs for ever on its first thread, without allocating, so that it stays on one stack.
package main

import (
	"hash/crc32"
	"runtime"
	"strconv"
)

var sink int

func init() { runtime.LockOSThread() }

//go:noinline
func descend(depth int) int {
	if depth < 2 {
		return sink
	}
	return descend(depth-1) ^ (descend(depth-2) + 1)
}

func main() {
	text := make([]byte, 0, 64)
	counts := map[int]int{}
	for i := 0; ; i++ {
		sink = descend(9) + int(crc32.ChecksumIEEE(strconv.AppendFloat(text, float64(i)/7, 'g', -1, 64)))
		counts[i%64]++
	}
}

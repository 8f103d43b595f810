// Writes cpu.pprof and heap.pprof.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
	"time"
)

var kept [][]byte

func mix(x int) int { return x*31 + x>>3 }

//go:noinline
func spin() (x int) {
	for start := time.Now(); time.Since(start) < 300*time.Millisecond; {
		for i := 0; i < 1000000; i++ {
			x = mix(x + i)
		}
		kept = append(kept, make([]byte, 1<<18))
	}
	return x
}

func main() {
	cpu, _ := os.Create("cpu.pprof")
	heap, _ := os.Create("heap.pprof")
	pprof.StartCPUProfile(cpu)
	spin()
	pprof.StopCPUProfile()
	runtime.GC()
	pprof.WriteHeapProfile(heap)
}

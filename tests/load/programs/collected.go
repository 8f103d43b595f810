// Keeps the garbage collector busy, which works on another stack than the goroutine's.
// Its leaf has no frame.
package main

import (
	"sort"
	"strconv"
	"time"
)

//go:noinline
func leaf(n int) (sum int) {
	for i := 0; i < n; i++ {
		sum += i * i
	}
	return
}

//go:noinline
func outer() int {
	return leaf(3000000) + 1
}

func main() {
	for start := time.Now(); time.Since(start) < time.Second/2; {
		var words []string
		for i := 0; i < 50000; i++ {
			words = append(words, strconv.Itoa(i*7919))
		}
		sort.Strings(words)
		outer()
	}
}

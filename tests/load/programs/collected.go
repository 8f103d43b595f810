// Keeps the garbage collector busy, which works on another stack than the goroutine's.
package main

import (
	"sort"
	"strconv"
	"time"
)

func main() {
	for start := time.Now(); time.Since(start) < time.Second; {
		var words []string
		for i := 0; i < 50000; i++ {
			words = append(words, strconv.Itoa(i*7919))
		}
		sort.Strings(words)
	}
}

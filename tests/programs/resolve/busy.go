// Spends time at a call that only a profile makes worth inlining.
package main

import "time"

var sink uint64

func mix(value uint64) uint64 {
	return value*31 + value>>3
}

func scramble(value uint64) uint64 {
	for i := 0; i < 50; i++ {
		value = mix(value) ^ mix(value>>7)
		value = mix(value) ^ mix(value>>9)
		value = mix(value) ^ mix(value>>11)
	}
	return value
}

//go:noinline
func round(count uint64) {
	for i := uint64(0); i < count; i++ {
		sink += scramble(i)
	}
}

//go:noinline
func run() {
	for start := time.Now(); time.Since(start) < 300*time.Millisecond; {
		round(10000)
	}
}

func main() {
	run()
}

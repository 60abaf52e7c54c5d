// A method and a generic function inlined into a function that is not.
package main

import "os"

type counter struct{ total int }

var sink counter

func square[T int | uint](value T) T {
	return value * value
}

func (c *counter) bump(value int) {
	c.total += square(value)
}

//go:noinline
func work(count int) {
	for i := 0; i < count; i++ {
		sink.bump(i)
	}
}

func main() {
	work(len(os.Args))
}

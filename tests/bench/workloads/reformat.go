// A Go workload: parses, reformats and compresses the Go files under DIRECTORY.
//
// Usage: reformat CPU_SECONDS DIRECTORY
package main

import (
	"compress/gzip"
	"go/format"
	"go/parser"
	"go/token"
	"io"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

func cpuSeconds() float64 {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	budget, err := strconv.ParseFloat(os.Args[1], 64)
	check(err)
	paths, err := filepath.Glob(filepath.Join(os.Args[2], "*", "*.go"))
	check(err)
	output := gzip.NewWriter(io.Discard)
	for i := 0; cpuSeconds() < budget; i++ {
		files := token.NewFileSet()
		tree, err := parser.ParseFile(files, paths[i%len(paths)], nil, parser.ParseComments)
		check(err)
		check(format.Node(output, files, tree))
	}
}

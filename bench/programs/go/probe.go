// Joins the main package of each Go program of the suite.
package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
)

func init() {
	if directory := os.Getenv("BENCH_PROFILES"); directory != "" {
		file, err := os.CreateTemp(directory, "*.pprof")
		if err != nil {
			panic(err)
		}
		runtime.SetCPUProfileRate(250) // shortens the training
		pprof.StartCPUProfile(file)
	}
}

func finishProbe() {
	pprof.StopCPUProfile()
	if os.Getenv("BENCH_ALLOCATIONS") != "" {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		fmt.Fprintln(os.Stderr, "allocations", stats.Mallocs)
	}
}

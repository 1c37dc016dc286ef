// The shape of the example in golang/go#72107: two callers share scalarOp, and each needs one arm.
package main

import (
	"fmt"
	"os"
	"runtime/pprof"
	"time"
)

func AddVectorHead(a, b []int, op int) int {
	return scalarOp(a[0], b[0], op)
}

func SubVectorHead(a, b []int, op int) int {
	return scalarOp(a[0], b[0], op)
}

func scalarOp(a, b, op int) int {
	if op == 0 {
		return scalarAdd(a, b)
	}
	return scalarSub(a, b)
}

func scalarAdd(a, b int) int { return a/b + b }

func scalarSub(a, b int) int { return a/b - b }

var left, right, ops, sum = []int{1 << 60}, []int{3}, []int{0, 1}, 0

//go:noinline
func adding() {
	for i := 0; i < 1e6; i++ {
		sum += AddVectorHead(left, right, ops[0])
	}
}

//go:noinline
func subtracting() {
	for i := 0; i < 1e6; i++ {
		sum += SubVectorHead(left, right, ops[1])
	}
}

func main() {
	if len(os.Args) < 2 {
		fmt.Println(rare())
		return
	}
	file, _ := os.Create(os.Args[1])
	pprof.StartCPUProfile(file)
	defer pprof.StopCPUProfile()
	for start := time.Now(); time.Since(start) < 1500*time.Millisecond; {
		adding()
		subtracting()
	}
}

// Code that no recording reaches.
package main

import "testing"

type box struct{ a, b, c, d, e, f int }

func newBox(n int) *box { return &box{n, n * 3, n * 5, n * 7, n ^ 99, n / 11} }

func mix(n int) int { return n/7 + n/11 + n/13 + n/17 + n/19 + n/23 }

func twice(n int) int { return n + n }

var kept *box

//go:noinline
func mixing(n int) int {
	n = mix(n)
	n = mix(n)
	n = mix(n)
	return twice(mix(n))
}

//go:noinline
func boxing(n int) int {
	kept = newBox(n)
	kept = newBox(n + 1)
	kept = newBox(n + 2)
	return kept.f
}

//go:noinline
func lending(n int) int {
	local := newBox(n)
	return local.a + local.b + local.c + local.d + local.e + local.f
}

//go:nosplit
//go:noinline
func unsplit(n int) int { return mix(n) }

var later = []func(int) int{mixing, boxing, lending, unsplit}

func rare() (results []int) {
	for _, f := range later {
		results = append(results, f(12345))
	}
	return append(results, int(testing.AllocsPerRun(10, func() { lending(1) })))
}

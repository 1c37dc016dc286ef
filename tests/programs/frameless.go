// Spends its time in a function without a frame and in one with a large frame.
package main

var sink int

//go:noinline
func leaf(n int) {
	for i := 0; i < n; i++ {
		sink += i * sink
	}
}

//go:noinline
func framed(n int) {
	var sums [40]int
	for i := 0; i < n; i++ {
		sums[i%len(sums)] += sink * i
	}
	sink += sums[3]
}

//go:noinline
func middle(n int) {
	leaf(n)
	framed(n)
}

func main() {
	for i := 0; i < 50; i++ {
		middle(1000000)
	}
}

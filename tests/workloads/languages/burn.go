package main

var sink int

//go:noinline
func count() {
	for i := 0; i < 200000000; i++ {
		sink += i
	}
}

//go:noinline
func till() {
	count()
	sink++
}

func main() {
	till()
}

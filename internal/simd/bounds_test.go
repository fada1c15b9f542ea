//go:build unix

package simd

import (
	"os"
	"runtime/debug"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// fenced returns floats that lie between two pages which may not be touched.
func fenced(t *testing.T) []float32 {
	const size = 1 << 16 // whole pages on any system
	page := os.Getpagesize()
	all, err := unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(all) })
	if err := unix.Mprotect(all[page:][:size], unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return unsafe.Slice((*float32)(unsafe.Pointer(&all[page])), size/4)
}

// The rig's guards cannot notice a stray load whose lanes are thrown away. Here it faults.
func TestKernelsTouchNothingOutsideTheirSlices(t *testing.T) {
	var memory [5][]float32
	for i := range memory {
		memory[i] = fenced(t)
	}
	eachSet(t, func(r *rig) {
		defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
		for _, s := range []func(i, n int) []float32{
			func(i, n int) []float32 { return memory[i][:n] },
			func(i, n int) []float32 { return memory[i][len(memory[i])-n:] },
		} {
			for n := 1; n <= 70; n++ {
				for _, rows := range []int{1, 4, 6, 8, 13} {
					k, blocks := 1+r.IntN(9), (n+15)&^15
					Layer(s(0, rows*n), s(1, rows*k), s(2, k*n), s(3, n), rows, k, true)
					LayerGradient(s(0, rows*n), s(1, n), s(2, k*rows), s(3, k*n), k, rows)
					InputGradient(s(0, rows*n), s(1, rows*n), s(2, n*k), s(3, rows*k), s(4, n*k), rows, n, k)
					RowDots(s(0, rows), s(1, rows*n), s(2, rows*n), n)
					ScaleRows(s(0, rows*n), s(1, rows), s(2, rows*n), n)
					Descend(s(0, n), s(1, n), s(2, n), s(3, n), &Step{Outside: 1})
					Combine(s(0, blocks), s(1, k), s(2, k*blocks))
					ArgMax(s(0, blocks))
				}
			}
		}
	})
}

package simd

import "testing"

// BenchmarkPeak measures this core's greatest rate of float32 arithmetic with
// the kernel set in use, counting an FMA as two operations.
func BenchmarkPeak(b *testing.B) {
	const rounds, fmasPerRound = 10_000, 12
	if active == plain {
		b.Skip("the plain Go kernels use no vectors")
	}
	peak, lanes := peakAVX2, 8
	if active == avx512 {
		peak, lanes = peakAVX512, 16
	}
	for b.Loop() {
		peak(rounds)
	}
	b.ReportMetric(float64(b.N)*rounds*fmasPerRound*2*float64(lanes)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
}

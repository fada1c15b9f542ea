package parallel

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"testing"
)

func TestEachJobRunsOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for _, n := range []int{0, 1, 3, 1000} {
		runs := make([]int, n)
		if err := For(context.Background(), n, func(i int) error { runs[i]++; return nil }); err != nil || !slices.Equal(runs, slices.Repeat([]int{1}, n)) {
			t.Errorf("%d jobs ran %v times: %v", n, runs, err)
		}
	}
}

func TestTheLowestFailureWinsEvenIfItComesLast(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	low, high, highFailed := errors.New("low"), errors.New("high"), make(chan bool)
	err := For(context.Background(), 100, func(i int) error {
		switch i {
		case 0:
			<-highFailed
			return low
		case 1:
			close(highFailed)
			return high
		}
		t.Errorf("job %d began after a failure", i)
		return nil
	})
	if !errors.Is(err, low) {
		t.Errorf("got %v", err)
	}
}

func TestCancellingAndPanics(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if err := For(ctx, 3, func(int) error { panic("ran") }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	defer func() {
		if p := recover(); p != "bug" {
			t.Errorf("recovered %v", p)
		}
	}()
	_ = For(context.Background(), 8, func(int) error { panic("bug") })
}

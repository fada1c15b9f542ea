package parallel

import (
	"errors"
	"slices"
	"testing"
	"time"
)

func TestACrewRunsEveryJobOnceARound(t *testing.T) {
	runs := make([]int, 5)
	crew := NewCrew(len(runs), func(i int) error { runs[i]++; return nil })
	for round := 1; round <= 300; round++ {
		if err := crew.Run(); err != nil || slices.Min(runs) != round || slices.Max(runs) != round {
			t.Fatalf("after round %d the jobs have run %v times: %v", round, runs, err)
		}
		if round%100 == 0 {
			time.Sleep(10 * patience) // the helpers end
		}
	}
}

func TestACrewGoesOnAfterAFailure(t *testing.T) {
	var jobs [3]func() error
	crew := NewCrew(len(jobs), func(i int) error { return jobs[i]() })
	fine, broken := func() error { return nil }, errors.New("broken")
	jobs = [...]func() error{fine, func() error { return broken }, func() error { return errors.New("later") }}
	if err := crew.Run(); !errors.Is(err, broken) {
		t.Errorf("got %v, want the first error", err)
	}
	jobs[1], jobs[2] = fine, func() error { panic("worse") }
	func() {
		defer func() {
			if p := recover(); p != "worse" {
				t.Errorf("got %v, want the job's panic", p)
			}
		}()
		_ = crew.Run()
	}()
	jobs[2] = fine
	if err := crew.Run(); err != nil {
		t.Error(err)
	}
}

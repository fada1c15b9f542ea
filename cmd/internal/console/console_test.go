package console

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestAWarningIsGivenOnce(t *testing.T) {
	var out strings.Builder
	c := New(&out)
	c.Warn("100% full")
	c.Notef("a note")
	c.Warnf("%d%% full", 100)
	if want := "warning: 100% full\na note\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestProgressOffATerminal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p := New(&out).Progress("job")
		p.Count(0, 2)
		p.Count(2, 2) // too quick to show
		for done := 70; done <= 100; done++ {
			p.Set(done, 100, "fine")
			time.Sleep(time.Second / 10)
		}
		want := "job: 77 of 100, fine, 2s left\njob: 87 of 100, fine, 1s left\njob: 97 of 100, fine, 0s left\njob: 100 of 100, fine\n"
		if out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	})
}

func TestProgressInPercent(t *testing.T) {
	var out strings.Builder
	New(&out).Progress("sweep").AtOnce().InPercent().Set(50, 200, "1 of 4 runs")
	if want := "sweep: 25%, 1 of 4 runs\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestABarMakesWayForNotes(t *testing.T) {
	var out strings.Builder
	c := New(&out)
	c.terminal = true
	p := c.Progress("job").AtOnce()
	p.Set(1, 2, "fine")
	c.Notef("a note")
	p.Close()
	if text := out.String(); !strings.Contains(text, "job, fine") || !strings.Contains(text, " \ra note\n") || c.bar != nil {
		t.Errorf("got %q", text)
	}
}

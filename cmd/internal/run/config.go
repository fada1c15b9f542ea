package run

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/datafile"
)

// Every version writes these two settings, which are the first and the last of format 1.
var firstAndLastKeys = []string{"graphs", "replay.max_priority"}

func readConfig(path string) (settings.Settings, error) {
	text, err := datafile.Read(path)
	if err != nil {
		return settings.Default(), err
	}
	return parseConfig(text, path)
}

// parseConfig takes a run's settings. They were written in full, so what is missing
// is lost, and the defaults would stand for another scenario.
func parseConfig(text []byte, path string) (settings.Settings, error) {
	s := settings.Default()
	root, err := settings.Parse(text, path)
	if err != nil {
		return s, err
	}
	assignments, err := settings.Flatten(root, path)
	if err != nil {
		return s, err
	}
	if len(assignments) == 0 {
		return s, fmt.Errorf("%s is empty, so the run's scenario is unknown; %s", path, lostAdvice)
	}
	// A newer format may have other keys, and says so here.
	if err := s.Apply(root, path); err != nil {
		return s, err
	}
	for _, key := range firstAndLastKeys {
		if !slices.ContainsFunc(assignments, func(a settings.Assignment) bool { return a.Key == key }) {
			return s, fmt.Errorf("%s is cut short: it has no %s; %s", path, key, lostAdvice)
		}
	}
	if !slices.ContainsFunc(assignments, func(a settings.Assignment) bool { return a.Key == "format" && a.Value.Value != "1" }) {
		markDefaults(&s.Env)
	}
	// The last value is written with a comment, so without that or a line break it may have lost digits.
	if tail := text[bytes.LastIndexByte(text, '\n')+1:]; bytes.Contains(tail, []byte("max_priority")) && !bytes.Contains(tail, []byte("#")) {
		return s, fmt.Errorf("%s is cut short: its last line has no end; %s", path, lostAdvice)
	}
	return s, nil
}

// markDefaults is for settings of format 1, which do not say what was derived. Values
// that are the defaults are taken to be.
func markDefaults(s *env.Settings) {
	s.Queue.Depth = cmp.Or(s.Queue.Depth, 100) // the first release had no such key
	s.MarkDerived("queue.depth", s.Queue.Depth == 100)
	s.MarkDerived("episode.users", s.Episode.Users == 1000)
	s.MarkDerived("episode.warmup", s.Episode.Users == 1000 && s.Episode.Warmup == 0)
}

const lostAdvice = "restore it, or take the run's " + bestFile + " as a bare checkpoint"

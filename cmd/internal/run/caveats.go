package run

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/results"
)

// Caveats are warnings for whoever takes a run's agent on trust: that the run is
// unfinished, and that its agent lost to a baseline. A bare checkpoint has none.
func (s Source) Caveats() (caveats []string) {
	if s.Folder == "" {
		return nil
	}
	caveats = s.Folder.looseEnds()
	// An agent can be used without its logs, and then there is nothing to tell.
	log, _ := s.Folder.Metrics()
	levels, _ := s.Folder.Levels()
	if text := shortfall(log, levels); text != "" {
		caveats = append(caveats, fmt.Sprintf("the agent of %s %s", s.Folder, text))
	}
	return caveats
}

// Unfinished says how far an unfinished run is, and is "" for any other folder.
func (f Folder) Unfinished() string {
	s, err := f.Settings()
	if err != nil {
		return ""
	}
	step, known := f.savedStep()
	if !known || step >= s.Agent.Train.Steps {
		return ""
	}
	return fmt.Sprintf("%s is unfinished, at step %d of %d; unless it is still training, go on with: allot train --resume %s",
		f, step, s.Agent.Train.Steps, console.Quote(string(f)))
}

// WarnIfUnfinished passes over the empty folder of a bare checkpoint.
func (f Folder) WarnIfUnfinished(c *console.Console) {
	for _, text := range f.looseEnds() {
		c.Warn(text)
	}
}

// looseEnds tell of an unfinished run in the folder, and of one that is to replace it.
func (f Folder) looseEnds() (texts []string) {
	if text := f.Unfinished(); text != "" {
		texts = append(texts, text)
	}
	if f != "" && f.Latest() != f {
		texts = append(texts, fmt.Sprintf("%s is still the old run: the one in %s, which --force began, is not whole", f, f.Latest()))
	}
	return texts
}

// savedStep asks the latest weights first, as the log may have fallen behind.
func (f Folder) savedStep() (step int, known bool) {
	if last, err := readCheckpoint(f.path(lastFile)); err == nil {
		step, err = strconv.Atoi(last.Meta["step"])
		return step, err == nil
	}
	if log, _ := f.Metrics(); len(log) > 0 && f.Trained() {
		return log[len(log)-1].Step, true
	}
	return 0, false
}

// shortfall says by how much the best weights lose to the best baseline, or is "".
func shortfall(log []agent.Metrics, levels []Level) string {
	rivals := slices.DeleteFunc(slices.Clone(levels), func(l Level) bool { return l.Name == boundLevel || !l.Cost.Known() })
	if len(log) == 0 || len(rivals) == 0 {
		return ""
	}
	best := slices.MinFunc(log, func(a, b agent.Metrics) int { return cmp.Compare(a.Cost, b.Cost) })
	rival := slices.MinFunc(rivals, func(a, b Level) int { return cmp.Compare(a.Cost, b.Cost) })
	return results.Shortfall(best.Cost, rival.Name, float64(rival.Cost))
}

package sizing

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/internal/atomicfile"
	"github.com/allot-rl/allot/internal/datafile"
)

func in(f run.Folder, name string) string { return filepath.Join(string(f), name) }

// open takes the folder for the search, and goes on with the same search if it was cut
// off there.
func (z *sizer) open() (err error) {
	r := z.result
	r.Unfinished = true
	r.Search = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(z.base.Settings.YAML(nil), z.base.Fingerprint().Sum(), z.Target, z.Candidates, r.Policy)))

	latest := z.Folder.Latest()
	found := readResult(latest)
	if found.Search == r.Search && (z.Force || latest == z.Folder) {
		z.console.Notef("going on with the search in %s after %s", latest, display.Count(len(found.Trials), "trial"))
		z.earlier = found
		z.draft, err = latest.Continue(z.console.Warn)
		return err
	}
	z.draft, err = z.Folder.Begin(z.Force, z.console.Warn)
	if err == nil {
		z.keep()
	}
	return err
}

// readResult is the zero Result if the folder has none, or a damaged one.
func readResult(f run.Folder) (r Result) {
	text, _ := datafile.Read(in(f, run.SizingJSON))
	if json.Unmarshal(text, &r) != nil || slices.ContainsFunc(r.Trials, func(t Trial) bool { return len(t.CI95) != 2 }) {
		return Result{}
	}
	return r
}

// recall takes the next trial from the earlier search, which made the same ones in the
// same order. Agents that were not chosen are gone, so their trials are made again.
func (z *sizer) recall(policy string, stage Stage, p Pool) (Trial, bool) {
	next := len(z.result.Trials)
	if policy == dqn || next >= len(z.earlier.Trials) {
		return Trial{}, false
	}
	t := z.earlier.Trials[next]
	if t.Policy != policy || t.Stage != stage || t.Pool != p {
		return Trial{}, false
	}
	z.result.Trials = append(z.result.Trials, t)
	return t, true
}

// recallAgent takes the earlier search's choice, if it came so far, with the trials up to it.
func (z *sizer) recallAgent() bool {
	if z.earlier.Chosen == nil || !z.draft.Trained() {
		return false
	}
	r, trials := z.result, z.earlier.Trials
	for i, t := range trials {
		if t.Policy == dqn {
			r.Trials = slices.Clone(trials[:i+1])
		}
	}
	r.Chosen, r.Run = z.earlier.Chosen, string(z.draft.Folder)
	return true
}

func (z *sizer) save(f run.Folder) error {
	return atomicfile.Write(in(f, run.SizingJSON), func(w io.Writer) error { return display.WriteJSON(w, z.result) })
}

// keep saves what has been found so far. The search can go on without that.
func (z *sizer) keep() {
	if len(z.result.Trials) < len(z.earlier.Trials) {
		return
	}
	if err := z.save(z.draft.Folder); err != nil {
		z.console.Warn(err.Error())
	}
}

// finish writes the result and its figure, and puts them and the chosen run in place
// of what the folder held.
func (z *sizer) finish(ctx context.Context) error {
	r, to := z.result, z.draft.Folder
	r.Unfinished, r.Search = false, ""
	switch {
	case r.Chosen == nil:
		z.draft.Discard()
		to = z.Folder
		if to.Exists() {
			z.console.Notef("no pool was chosen, so the run in %s stays as it was", to)
			return nil
		}
	case r.Policy == dqn:
		r.Run = string(z.Folder)
	default: // a rule has no run, but its scenario can be scored again
		setup, err := z.setup(ctx, r.Chosen.Pool)
		if err == nil {
			err = to.KeepScenario(setup)
		}
		if err != nil {
			return z.draft.Failed(err)
		}
	}
	if err := cmp.Or(z.DrawResult(in(to, run.SizingPNG), r), z.DrawResult(in(to, run.SizingSVG), r)); err != nil {
		z.console.Warn(err.Error()) // the answer stands without its picture
	} else {
		z.console.Notef("the figure is in %s", in(z.Folder, run.SizingPNG))
	}
	// Last, as until then the search can be taken up again.
	if err := z.save(to); err != nil {
		return z.draft.Failed(err)
	}
	if r.Chosen == nil {
		return nil
	}
	return z.draft.Commit()
}

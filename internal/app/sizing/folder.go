package sizing

import (
	"cmp"
	"io"
	"path/filepath"

	"github.com/allot-rl/allot/internal/app/display"
	"github.com/allot-rl/allot/internal/app/run"
	"github.com/allot-rl/allot/internal/atomicfile"
)

func in(f run.Folder, name string) string { return filepath.Join(string(f), name) }

// open takes the folder for the search.
func (z *sizer) open() (err error) {
	z.draft, err = z.Folder.Begin(z.Force, z.console.Warn)
	return err
}

func (z *sizer) save(f run.Folder) error {
	return atomicfile.Write(in(f, run.SizingJSON), func(w io.Writer) error { return display.WriteJSON(w, z.result) })
}

// keep saves what has been found so far. The search can go on without that.
func (z *sizer) keep() {
	if err := z.save(z.draft.Folder); err != nil {
		z.console.Warn(err.Error())
	}
}

// finish writes the result and its figure, and puts them and the chosen run in place
// of what the folder held.
func (z *sizer) finish() error {
	r, to := z.result, z.draft.Folder
	r.Unfinished = false
	if r.Chosen == nil {
		z.draft.Discard()
		if to = z.Folder; to.Exists() {
			z.console.Notef("no pool was chosen, so the run in %s stays as it was", to)
			return nil
		}
	} else {
		r.Run = string(z.Folder)
	}
	if err := z.save(to); err != nil {
		return z.draft.Failed(err)
	}
	if err := cmp.Or(z.DrawResult(in(to, run.SizingPNG), r), z.DrawResult(in(to, run.SizingSVG), r)); err != nil {
		z.console.Warn(err.Error()) // the answer stands without its picture
	} else {
		z.console.Notef("the figure is in %s", in(z.Folder, run.SizingPNG))
	}
	if r.Chosen == nil {
		return nil
	}
	return z.draft.Commit()
}

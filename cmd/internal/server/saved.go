package server

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/display"
)

// DefaultState is the state file of a server that is given none. Its name follows from the
// command's words alone, so that neither an edited file nor an upgrade loses the jobs. The
// formula is part of the stored format. It warns of the port's other files whose clients may
// still be at work.
func DefaultState(ctx context.Context, port int, words []string, warn func(string)) (string, error) {
	dir, err := makeStateDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder to keep the jobs in: %w; give --state a file, or none", err)
	}
	prefix := fmt.Sprintf("port-%d-", port)
	own := fmt.Sprintf("%s%.8x.db", prefix, sha256.Sum256([]byte(strings.Join(words, "\x00"))))
	names, _ := fs.Glob(os.DirFS(dir), prefix+"*")
	for _, name := range names {
		if port == 0 || name == own {
			continue
		}
		path := filepath.Join(dir, name)
		if _, live, _ := CountSaved(ctx, path); live > 0 {
			warn(fmt.Sprintf("a server of another scenario on this port left %s under lease; if this is the same pool, start again with --state %s",
				display.Count(live, "job"), console.Quote(path)))
		}
	}
	return filepath.Join(dir, own), nil
}

func makeStateDir() (string, error) {
	base := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(base) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		base = filepath.Join(home, ".local", "state")
	}
	dir := filepath.Join(base, "allot")
	return dir, os.MkdirAll(dir, 0o700)
}

// CountSaved counts the jobs of a state file that no server is using, and those of them that
// are queued or granted under a lease that has not run out. A file that is not there has none.
func CountSaved(ctx context.Context, path string) (jobs, live int, _ error) {
	if _, err := os.Stat(path); err != nil {
		return 0, 0, nil
	}
	file, err := openStateFile(ctx, path)
	if err != nil {
		return 0, 0, err
	}
	state, err := file.load()
	for _, r := range state.records {
		if !r.State.ended() && r.ExpiresAt > float64(time.Now().Unix()) {
			live++
		}
	}
	return len(state.records), live, errors.Join(err, file.close())
}

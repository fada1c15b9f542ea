package server

import (
	"context"
	"errors"
	"os"
	"time"
)

// Saved counts the jobs of a state file.
type Saved struct {
	Jobs int // ended ones too
	Live int // queued or granted, under a lease that has not run out
}

// ReadSaved counts the jobs of a state file that no server is using. One that
// is not there has none.
func ReadSaved(ctx context.Context, path string) (Saved, error) {
	if _, err := os.Stat(path); err != nil {
		return Saved{}, nil
	}
	file, err := openStateFile(ctx, path)
	if err != nil {
		return Saved{}, err
	}
	state, err := file.load()
	saved := Saved{Jobs: len(state.records)}
	for _, r := range state.records {
		if !r.State.ended() && r.ExpiresAt > float64(time.Now().Unix()) {
			saved.Live++
		}
	}
	return saved, errors.Join(err, file.close())
}

package server

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// DefaultState is the state file of a server that is given none. Its name follows from the
// words alone, and the formula is part of the stored format.
func DefaultState(port int, words []string) (string, error) {
	dir, err := makeStateDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder to keep the jobs in: %w; give --state a file, or none", err)
	}
	return filepath.Join(dir, fmt.Sprintf("port-%d-%.8x.db", port, sha256.Sum256([]byte(strings.Join(words, "\x00"))))), nil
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

// CountSaved counts the jobs of a state file that no server is using.
func CountSaved(ctx context.Context, path string) (int, error) {
	if _, err := os.Stat(path); err != nil {
		return 0, nil
	}
	file, err := openStateFile(ctx, path)
	if err != nil {
		return 0, err
	}
	state, err := file.load()
	return len(state.records), errors.Join(err, file.close())
}

package run

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"

	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/env"
)

// IsAgentKey is true of the settings that say how an agent is trained, and change no user.
func IsAgentKey(key string) bool {
	section, _, _ := strings.Cut(key, ".")
	return key == "episode.max_queue" || section == "agent" || section == "replay" || section == "train"
}

// Fingerprint is that of the setup's whole scenario, and of which graphs it holds out.
func (su *Setup) Fingerprint() env.Fingerprint {
	return withHoldout(su.Whole.Fingerprint(), su.Settings)
}

// Fingerprint is that of the setup that the run was trained on. It plans nothing.
func (f Folder) Fingerprint() (env.Fingerprint, error) {
	s, err := f.Settings()
	if err != nil {
		return env.Fingerprint{}, err
	}
	found := withHoldout(s.Env.Fingerprint(), s)
	found.Graphs, err = fileHash(f.path(libraryFile))
	if err == nil && s.Env.Arrivals.Process == "trace" {
		found.Trace, err = fileHash(f.path(traceFile))
	}
	return found, err
}

func withHoldout(f env.Fingerprint, s settings.Settings) env.Fingerprint {
	f.Settings["holdout"] = value(s, "holdout")
	if s.Holdout > 0 {
		f.Settings["graphs_seed"] = value(s, "graphs_seed")
	}
	return f
}

func fileHash(path string) (string, error) {
	data, err := os.ReadFile(path)
	return fmt.Sprintf("%x", sha256.Sum256(data)), err
}

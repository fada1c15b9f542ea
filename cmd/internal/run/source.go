package run

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/internal/atomicfile"
	"github.com/allot-rl/allot/models"
)

// Source is where a command takes an agent from: a run folder or a checkpoint.
type Source struct {
	Path       string
	Checkpoint *models.Checkpoint // of a run, the best; nil for the pretrained agent, where it depends on the scenario
	Folder     Folder             // "" for a bare checkpoint
	Settings   settings.Settings  // the run's, or the defaults
	Label      string             // what a sweep calls the run's configuration, if anything
}

// Open reads a run folder or a checkpoint. Where no file has that name,
// "pretrained" is the built-in one.
func Open(path string) (s Source, err error) {
	s = Source{Path: path, Settings: settings.Default()}
	info, err := os.Stat(path)
	if err != nil && path == "pretrained" {
		return s, nil
	} else if err != nil {
		return s, fmt.Errorf("there is no run folder or checkpoint at %s", path)
	}
	if info.IsDir() {
		s.Folder = Folder(path)
		s.Settings, err = s.Folder.Settings()
		if err != nil {
			return s, err
		}
		if !s.Folder.has(bestFile) && !s.Folder.has(stateFile) {
			return s, fmt.Errorf("%s has a scenario but no agent; give its settings with --config %s", path, s.Folder.path(configFile))
		}
		path = s.Folder.path(bestFile)
	}
	s.Checkpoint, err = readCheckpoint(path)
	return s, err
}

// Sources opens several. It passes over X.lock if X is given too, as the glob seed-*
// gives both in a sweep of format 1.
func Sources(paths []string) (sources []Source, _ error) {
	for _, path := range paths {
		if locked, isLock := strings.CutSuffix(path, ".lock"); isLock && slices.Contains(paths, locked) {
			continue
		}
		source, err := Open(path)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// Agents are the sources under the names of their rows, and grouped by configuration.
func Agents(sources ...Source) []policies.Learner {
	agents := make([]policies.Learner, len(sources))
	var runs []Member
	var places []int
	for i, s := range sources {
		agents[i] = s.Learner()
		agents[i].Name = policies.AgentName(s.Path, len(sources))
		if s.Folder == "" || len(sources) == 1 && s.Label == "" {
			continue
		}
		if configuration, err := s.Folder.Configuration(); err == nil { // Open has read it once
			runs, places = append(runs, Member{s.Folder, s.Label, configuration}), append(places, i)
		}
	}
	for i, group := range Groups(runs) {
		agents[places[i]].Group = group
	}
	return agents
}

// Learner is the source's agent, under its path.
func (s Source) Learner() policies.Learner {
	return policies.Learner{Name: s.Path, Checkpoint: s.Checkpoint, Pretrained: s.Checkpoint == nil}
}

// maxCheckpoint is far above the largest network that can be built.
const maxCheckpoint = 1 << 30

func readCheckpoint(path string) (*models.Checkpoint, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxCheckpoint {
		return nil, fmt.Errorf("%s has %d bytes, too many for a checkpoint of allot", path, info.Size())
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	c, err := models.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func writeCheckpoint(path string, c *models.Checkpoint) error {
	data, err := c.Encode()
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, data)
}

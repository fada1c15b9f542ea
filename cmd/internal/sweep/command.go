package sweep

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/internal/atomicfile"
)

// A variant's command writes in the folder out of its run. A score that has passed its checks is
// copied beside that folder, and from then on the command is not run again.
const (
	outDir       = "out"
	scoreFile    = "score.json"
	oldScoreFile = "score.old.json"
	curveFile    = "curve.csv"
	scriptsFile  = "scripts.json" // beside that folder; see [command.scripts]
)

// command is a variant's own program: a line for the shell, or a program and its arguments.
type command struct {
	line  string
	words []string
}

func (c *command) String() string {
	if c == nil {
		return ""
	}
	var words []string
	for _, word := range c.words {
		words = append(words, console.Quote(word))
	}
	return c.line + strings.Join(words, " ")
}

var shellWord = regexp.MustCompile(`>+\s*\S+|"[^"]*"|'[^']*'|[^\s;&|>]+`)

// scripts has the hash of each file that the command names from dir, and does not redirect to.
func (c *command) scripts(dir string) map[string]string {
	const largest = 1 << 20 // a larger file is data
	hashes := map[string]string{}
	for _, word := range slices.Concat(c.words, shellWord.FindAllString(c.line, -1)) {
		name := strings.Trim(word, `"'`)
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= largest {
			text, _ := os.ReadFile(path)
			hashes[name] = fmt.Sprintf("%x", sha256.Sum256(text))
		}
	}
	return hashes
}

// warnOfEdits tells of finished runs whose command's script has been edited. Only the user knows
// whether the edit matters, and their training may have taken days.
func (s *Sweep) warnOfEdits(c *console.Console) {
	edited := map[string]int{}
	for _, r := range s.runs() {
		var was map[string]string
		if r.command == nil || !exists(r.path(scoreFile)) || readJSON(r.path(scriptsFile), &was) != nil {
			continue
		}
		for name, hash := range was {
			if otherContent(filepath.Join(filepath.Dir(s.spec.path), name), hash) {
				edited[name]++
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(edited)) {
		c.Warnf("%s has been edited since it made %s; if that changes the algorithm, delete their folders in %s to do them anew",
			name, display.Count(edited[name], "finished run"), filepath.Join(s.dir, runsDir))
	}
}

func (r cellRun) outPath(name string) string { return filepath.Join(r.path(outDir), name) }

// begun is false of a run that has nothing to lose, so that a command which never got
// anywhere can be corrected.
func (r cellRun) begun() bool {
	if r.command == nil || r.folder.Trained() {
		return r.done() || r.folder.Exists()
	}
	left, _ := os.ReadDir(r.path(outDir))
	return r.done() || len(left) > 0 || exists(r.path(scoreFile))
}

// runCommand has the variant's command leave its score and its curve, unless it has done so.
func (s *Sweep) runCommand(ctx context.Context, r cellRun, setup *run.Setup, log *os.File) error {
	if !exists(r.path(scoreFile)) {
		if err := s.launch(ctx, r, setup, log); err != nil {
			return err
		}
		if err := s.keepScore(r, setup); err != nil {
			return err
		}
	}
	if !exists(r.outPath(curveFile)) {
		return nil
	}
	if err := r.folder.KeepCurve(ctx, setup, r.outPath(curveFile)); err != nil {
		return fmt.Errorf("%w; the score is kept, so mend or delete the curve and the command need not run again", err)
	}
	return nil
}

func (s *Sweep) launch(ctx context.Context, r cellRun, setup *run.Setup, log *os.File) error {
	folder, err := filepath.Abs(string(r.folder))
	if err := cmp.Or(err, os.MkdirAll(r.path(outDir), 0o777)); err != nil {
		return err
	}
	// A score of an earlier attempt must not pass for this one's.
	if err := os.Rename(r.outPath(scoreFile), r.outPath(oldScoreFile)); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	dir := filepath.Dir(s.spec.path)
	if err := writeJSON(r.path(scriptsFile), r.command.scripts(dir)); err != nil {
		return err
	}
	users, train := s.users(setup), r.settings.Agent.Train
	// A run has one core. Of two values the later one holds, so the user's own win.
	environment := slices.Concat([]string{"OMP_NUM_THREADS=1", "GOMAXPROCS=1"}, os.Environ(), []string{
		"ALLOT_RUN=" + folder,
		"ALLOT_CONFIG=" + run.Folder(folder).ConfigPath(),
		"ALLOT_OUT=" + filepath.Join(folder, outDir),
		"ALLOT_SCORE=" + filepath.Join(folder, outDir, scoreFile),
		"ALLOT_CURVE=" + filepath.Join(folder, outDir, curveFile),
		"ALLOT_SEED=" + strconv.FormatUint(r.seed, 10),
		"ALLOT_STEPS=" + strconv.Itoa(train.Steps),
		"ALLOT_EPISODES=" + strconv.Itoa(users.Episodes),
		"ALLOT_EVAL_SEED=" + strconv.FormatUint(users.Seed, 10),
		"ALLOT_VALIDATION_EPISODES=" + strconv.Itoa(train.ValidationEpisodes),
	})
	return r.command.run(ctx, dir, environment, log)
}

// users are those that a command must score its agent on.
func (s *Sweep) users(setup *run.Setup) run.Users {
	o := s.spec.evaluation()
	return run.Users{Scenario: setup.Fingerprint(), Seed: o.Seed, Episodes: min(o.Episodes, cmp.Or(setup.Scenario.Windows(), o.Episodes))}
}

func (s *Sweep) keepScore(r cellRun, setup *run.Setup) error {
	path := r.outPath(scoreFile)
	if !exists(path) {
		return fmt.Errorf("the command ended without a score; it must save one at the path in ALLOT_SCORE, and its output is in %s", r.path(logFile))
	}
	if _, err := s.checkedScore(path, r, setup); err != nil {
		return err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(r.path(scoreFile), text)
}

// readScore reads a command's score, and gives its agent a name.
func readScore(path, name string) (*run.SavedScore, error) {
	score, err := run.ReadScore(path)
	if err != nil {
		return nil, err
	}
	if len(score.Agents) != 1 {
		return nil, fmt.Errorf("%s has %d agents, but a variant is one; give each a variant of its own", path, len(score.Agents))
	}
	score.Agents[0].Row.Name, score.Agents[0].Row.Group = name, ""
	for i := range score.HeldOut {
		score.HeldOut[i].Row.Name, score.HeldOut[i].Row.Group = name, ""
	}
	return score, nil
}

// checkedScore reads a score that must be of the run's users.
func (s *Sweep) checkedScore(path string, r cellRun, setup *run.Setup) (run.SavedScores, error) {
	score, err := readScore(path, r.name)
	if err != nil {
		return nil, err
	}
	users := s.users(setup)
	if mismatch := score.Mismatch(users); mismatch != "" {
		return nil, fmt.Errorf("%s was scored on other users: %s; the command must take the scenario from ALLOT_CONFIG, "+
			"and evaluate on ALLOT_EPISODES episodes of the seed ALLOT_EVAL_SEED", path, mismatch)
	}
	saved := run.SavedScores{score}
	rows, heldOut := saved.Rows(users)
	if setup.HeldOut != nil && len(heldOut) != 1 {
		return nil, fmt.Errorf("%s lacks the agent's score on the held-out graphs", path)
	}
	return saved, results.CheckAdded(slices.Concat(rows, heldOut), nil, len(setup.Scenario.Sites()))
}

// scoreCommand sets the command's agent beside the baselines, in the row that allot's own would have.
func (s *Sweep) scoreCommand(ctx context.Context, r cellRun, setup *run.Setup, lineup policies.Lineup, o *outcome) error {
	saved, err := s.checkedScore(r.path(scoreFile), r, setup)
	if err != nil {
		return err
	}
	alone := lineup.Baselines != nil && len(lineup.Baselines) == 0
	if alone { // the bounds and the rest of a report come only with some policy
		lineup.Baselines = []string{"random"}
	}
	o.Report, err = setup.Score(ctx, lineup, s.spec.evaluation())
	if err != nil {
		return err
	}
	users := s.users(setup)
	saved.Measure(users, o.Report)
	rows, heldOut := saved.Rows(users)
	for report, rows := range map[*results.Report][]results.Row{o.Report: rows, o.Report.Holdout: heldOut} {
		if report == nil {
			continue
		}
		if alone {
			report.Policies, report.Rival = nil, ""
		}
		if err := report.Add(rows, 0); err != nil {
			return err
		}
		report.Policies[0].Name = policies.DQN
	}
	text, err := os.ReadFile(r.path(scoreFile))
	o.Score = fmt.Sprintf("%x", sha256.Sum256(text))
	return err
}

package main

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"strconv"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/internal/atomicfile"
	"github.com/allot-rl/allot/internal/must"
)

// ownAgent stands for a user's program in a sweep. "own-agent BASELINE [KEY=VALUE]..." saves that
// baseline's score as an agent's.
func ownAgent() {
	ctx := context.Background()
	chosen := must.Get(settings.Layers{Configs: []string{os.Getenv("ALLOT_CONFIG")}, Sets: os.Args[2:]}.Over(settings.Default()))
	setup := must.Get(run.Prepare(ctx, chosen, console.New(io.Discard)))
	users := results.Options{Seed: must.Get(strconv.ParseUint(os.Getenv("ALLOT_EVAL_SEED"), 10, 64)), Episodes: must.Get(strconv.Atoi(os.Getenv("ALLOT_EPISODES")))}
	report := must.Get(setup.Score(ctx, policies.Lineup{Baselines: os.Args[1:2]}, users))
	report.Policies[0].Kind = policies.Agent
	if report.Holdout != nil {
		report.Holdout.Policies[0].Kind = policies.Agent
	}
	must.Do(atomicfile.Write(os.Getenv("ALLOT_SCORE"), func(w io.Writer) error { return json.NewEncoder(w).Encode(setup.Save(report, len(report.Agents()))) }))
}

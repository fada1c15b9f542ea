package model

import (
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/models"
)

// atHead chooses a grant for the user at the head of one first-come-first-served queue.
type atHead struct{ grants }

func (atHead) Facts() Facts {
	f := grantFacts
	f.Name = "head"
	return f
}

func (atHead) Describe(*env.Scenario) string { return "decides at the head" }

func (atHead) Pretrained(env.Settings) (*models.Checkpoint, error) { return models.Pretrained() }

func (atHead) Inputs(*env.Scenario) (pool, user int) { return env.PoolInputs, 0 }

func (atHead) Observe(sc *env.Scenario, s *env.State, pool, _ []float32) { sc.ObservePool(s, pool) }

// Stage puts the others behind the user.
func (atHead) Stage(_ *env.Scenario, d *env.Dispatcher, waiting int, user func(int, bool) env.User) {
	for place := range 1 + waiting {
		d.Arrive(user(place, place == 0))
	}
}

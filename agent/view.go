package agent

import (
	"fmt"

	"github.com/allot-rl/allot/env"
)

// design is what a checkpoint must say for its outputs to be understood.
type design struct {
	head, observation string
	mask              bool
	grid              string // of grants, which a plain head is bound to; "" for the others
}

func gridOf(head string, pool env.Pool) string {
	if head == "price" {
		return ""
	}
	return fmt.Sprintf("%d by %d", pool.MaxCores, pool.MaxBandwidth)
}

// A view is a head on a scenario: it also writes the states that it reads.
type view interface {
	head
	width() int
	observe(s *env.State, state []float32)
	// fork gives a view with scratch space of its own.
	fork() view
	base() *board
}

func newView(sc *env.Scenario, d design) view {
	b := newBoard(sc, d)
	if d.head == "price" {
		return newPriceView(b)
	}
	return newPlainView(b)
}

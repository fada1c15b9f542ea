//go:build cgo

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime/cgo"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/gym"
	"github.com/allot-rl/allot/internal/atomicfile"
)

// request asks for one thing.
type request struct {
	Open    *gym.Source
	Compare *gym.Pairs
	Write   *struct{ Path, Text string }

	Scored cgo.Handle // to finish, with
	Own    gym.Own

	Scenario        cgo.Handle // which the rest are about
	Graph           *int
	Library         bool
	Validate        *gym.Recording
	Rehearse, Score *gym.Comparison
}

type reply struct {
	Value   any    `json:"value,omitempty"`
	Error   string `json:"error,omitempty"` // the caller's fault
	Panic   string `json:"panic,omitempty"` // allot's
	Pending bool   `json:"pending,omitempty"`
	Notes   string `json:"notes,omitempty"` // what a command would write to standard error
}

func panicReply(p any) reply { return reply{Panic: fmt.Sprintf("%v\n\n%s", p, debug.Stack())} }

func (r reply) encode() string {
	text, err := json.Marshal(r)
	if err != nil {
		return reply{Error: err.Error(), Notes: r.Notes}.encode()
	}
	return string(text)
}

// job is a request that runs in the background.
type job struct {
	cancel context.CancelFunc
	done   chan reply
}

func start(text string) *job {
	ctx, cancel := context.WithCancel(context.Background())
	j := &job{cancel, make(chan reply, 1)}
	go func() {
		defer func() {
			if p := recover(); p != nil {
				j.done <- panicReply(p)
			}
		}()
		if value, err := answer(ctx, text); err != nil {
			j.done <- reply{Error: err.Error()}
		} else {
			j.done <- reply{Value: value}
		}
	}()
	return j
}

func (j *job) wait(limit time.Duration) (r reply) {
	select {
	case r = <-j.done:
	case <-time.After(limit):
		r.Pending = true
	}
	r.Notes = notes.take()
	return r
}

func answer(ctx context.Context, text string) (any, error) {
	var r request
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		return nil, err
	}
	if r.Open != nil {
		sc, err := gym.Open(ctx, *r.Open, console.New(&notes))
		if err != nil {
			return nil, err
		}
		return map[string]any{"handle": cgo.NewHandle(sc), "summary": sc.Summary()}, nil
	}
	if r.Compare != nil {
		return r.Compare.Difference(), nil
	}
	if r.Write != nil {
		return true, atomicfile.WriteBytes(r.Write.Path, []byte(r.Write.Text))
	}
	if r.Scored != 0 {
		return r.Scored.Value().(*gym.Scored).Scores(r.Own)
	}
	switch sc := r.Scenario.Value().(*gym.Scenario); {
	case r.Graph != nil:
		return sc.Graph(*r.Graph)
	case r.Library:
		return sc.Library()
	case r.Validate != nil:
		return sc.Validate(ctx, *r.Validate)
	case r.Rehearse != nil:
		return sc.Rehearse(*r.Rehearse)
	default:
		scored, err := sc.Score(ctx, *r.Score)
		if err != nil {
			return nil, err
		}
		return map[string]any{"handle": cgo.NewHandle(scored), "users": scored.Users}, nil
	}
}

// notes go out through Python, whose standard error may be a notebook's cell.
var notes mailbox

type mailbox struct {
	mu   sync.Mutex
	text strings.Builder
}

func (m *mailbox) Write(p []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.text.Write(p)
}

func (m *mailbox) take() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer m.text.Reset()
	return m.text.String()
}

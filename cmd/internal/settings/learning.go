package settings

import (
	"reflect"
	"slices"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/internal/fields"
)

// The defaults of train, agent and replay follow the model and the head, in whatever order
// those and the keys are given.

var learningKeys = keysOf(agent.Settings{})

func (s *Settings) learningDefaults() agent.Settings {
	if s.cautious && s.Env.Model() != "tasks" {
		return agent.DefaultSettings()
	}
	return agent.DefaultsFor(s.Env, s.Agent.Agent.Head)
}

// followModel notes that a key was set, before which the defaults were those given.
func (s *Settings) followModel(key string, before agent.Settings) {
	if slices.Contains(learningKeys, key) && !slices.Contains(s.chosen, key) {
		s.chosen = append(slices.Clip(s.chosen), key)
	}
	defaults := s.learningDefaults()
	was, is := fields.Of(reflect.ValueOf(before)), fields.Of(reflect.ValueOf(defaults))
	for i, f := range fields.Of(reflect.ValueOf(&s.Agent).Elem()) {
		if was[i].String() != is[i].String() && !slices.Contains(s.chosen, f.Key) {
			f.Value.Set(is[i].Value)
		}
	}
}

// forgetDefaults is for after a file that lists every key, as those that allot writes do. A default in it is nobody's choice.
func (s *Settings) forgetDefaults() {
	defaults := fields.Of(reflect.ValueOf(s.learningDefaults()))
	s.chosen = nil
	for i, f := range fields.Of(reflect.ValueOf(s.Agent)) {
		if f.String() != defaults[i].String() {
			s.chosen = append(s.chosen, f.Key)
		}
	}
}

// StartFrom gives the agent the hidden layers of the weights that it starts from, unless others were chosen.
func (s *Settings) StartFrom(hidden []int) {
	if !slices.Contains(s.chosen, "agent.hidden") {
		s.Agent.Agent.Hidden = hidden
	}
}

// Cautious is Default with the defaults of learning that every scenario with grants had up to release 56b2f49.
func Cautious() Settings {
	s := Default()
	s.cautious, s.Agent = true, agent.DefaultSettings()
	return s
}

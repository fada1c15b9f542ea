package env

import (
	"encoding/binary"
	"math/rand/v2"
)

// Phase says what an episode is for. No two phases share any users.
type Phase int

// The phases. Of a trace, Testing replays the later part and the others the earlier,
// or Poisson arrivals at its rate if arrivals.train_share is 0.
const (
	Testing    Phase = iota // the figures that are reported
	Training                // the only phase in which a long queue ends an episode
	Validation              // choosing among an agent's weights and settings
	Tuning                  // fitting the baselines
)

// Seed names the users of one episode.
type Seed struct {
	Phase   Phase
	Value   uint64
	Episode int
}

// The streams of one seed.
const (
	arrivalStream = iota
	graphStream
	noiseStream
	policyStream
	kindStream
	deviceStream
)

// key differs for any two seeds or streams, so their numbers never overlap.
func (s Seed) key(stream uint64) (key [32]byte) {
	for i, word := range [...]uint64{uint64(s.Phase), s.Value, uint64(s.Episode), stream} {
		binary.LittleEndian.PutUint64(key[8*i:], word)
	}
	return key
}

// Rand returns numbers for a policy's own use, independent of the users.
func (s Seed) Rand() *rand.Rand { return rand.New(rand.NewChaCha8(s.key(policyStream))) }

// stream is a generator that can be seeded again without allocating.
type stream struct {
	*rand.Rand
	source *rand.ChaCha8
}

func newStream() stream {
	source := new(rand.ChaCha8)
	return stream{rand.New(source), source}
}

package replay

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func newBuffer(t *testing.T, capacity int, change func(*Settings)) *Buffer {
	t.Helper()
	s := Settings{Prioritized: true, Capacity: capacity, Alpha: 1, Epsilon: 1e-12}
	if change != nil {
		change(&s)
	}
	b, err := New(s, 1)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func uniform(s *Settings) { s.Prioritized = false }
func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func sample(b *Buffer, n int, d Draw) []Transition {
	batch := make([]Transition, n)
	b.Sample(newRand(), d, batch)
	return batch
}

func TestSumTreeStaysInProportion(t *testing.T) {
	for _, capacity := range []int{2, 3, 7, 64, 65, 1000} {
		tree, rng := newSumTree(capacity), newRand()
		// Values so far apart would ruin sums that are corrected by differences.
		for range 1_000_000 {
			tree.set(rng.IntN(capacity), math.Ldexp(1+rng.Float64(), rng.IntN(120)-60))
		}
		var sums []float64
		var want []int
		for leaf := range capacity {
			value := (leaf + 1) % 4
			tree.set(leaf, float64(value))
			for range value {
				sums, want = append(sums, float64(len(sums))), append(want, leaf)
			}
		}
		if tree.total() != float64(len(sums)) {
			t.Errorf("capacity %d: total %v, want %d", capacity, tree.total(), len(sums))
		}
		// Rounding may carry a sum up to the total, or past it.
		last := want[len(want)-1]
		sums, want = append(sums, tree.total(), 2*tree.total()), append(want, last, last)
		got := make([]int, len(sums))
		tree.find(sums, got)
		if !slices.Equal(got, want) {
			t.Errorf("capacity %d: found %v, want %v", capacity, got, want)
		}
	}
}

// withErrors holds one step for each error, with that number as its action.
func withErrors(b *Buffer, errors ...float32) *Buffer {
	b.Begin([]float32{0})
	for i := range errors {
		b.Add(i, 0, []float32{0}, false)
	}
	batch := sample(b, 1000, Draw{})
	given := make([]float32, len(batch))
	for i, s := range batch {
		given[i] = errors[s.Action]
	}
	b.Prioritize(batch, given)
	return b
}

func TestSharesAndWeights(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for name, c := range map[string]struct {
		change func(*Settings)
		errors []float32
		want   []float64 // in proportion to the chances
	}{
		"proportional": {nil, []float32{1, -2, 5}, []float64{1, 2, 5}},
		"alpha":        {func(s *Settings) { s.Alpha = 0.5 }, []float32{1, 4, 25}, []float64{1, 2, 5}},
		"alpha 0":      {func(s *Settings) { s.Alpha = 0 }, []float32{0, 4, 25}, []float64{1, 1, 1}},
		"epsilon":      {func(s *Settings) { s.Epsilon = 1 }, []float32{0, 1, 4}, []float64{1, 2, 5}},
		"cut":          {func(s *Settings) { s.MaxPriority = 3 }, []float32{1, 2, 500}, []float64{1, 2, 3}},
		"no error":     {nil, []float32{0, 2, 6}, []float64{0, 1, 3}},
		"not finite":   {nil, []float32{0.5, nan, inf}, []float64{1, 2, 2}},
		"uniform":      {uniform, []float32{1, 2, 5}, []float64{1, 1, 1}},
	} {
		const n, beta = 30_000, 0.7
		counts, total := make([]float64, 3), c.want[0]+c.want[1]+c.want[2]
		least := c.want[slices.IndexFunc(c.want, func(x float64) bool { return x > 0 })]
		for _, s := range sample(withErrors(newBuffer(t, 7, c.change), c.errors...), n, Draw{Beta: beta}) {
			counts[s.Action]++
			if want := math.Pow(least/c.want[s.Action], beta); math.Abs(float64(s.Weight)-want) > 1e-6 {
				t.Fatalf("%s: step %d has the weight %v, want %v", name, s.Action, s.Weight, want)
			}
		}
		for i, count := range counts {
			if math.Abs(count/n-c.want[i]/total) > 0.01 {
				t.Errorf("%s: step %d has the share %v, want %v", name, i, count/n, c.want[i]/total)
			}
		}
	}
}

func TestNewStepsGetTheGreatestPriority(t *testing.T) {
	b := withErrors(newBuffer(t, 7, nil), 2, 4)
	b.Add(2, 0, []float32{0}, false)
	counts := make([]int, 3)
	for _, s := range sample(b, 10, Draw{}) {
		counts[s.Action]++
	}
	if !slices.Equal(counts, []int{2, 4, 4}) {
		t.Errorf("counts %v, want 2, 4, 4", counts)
	}
}

// diary records what a buffer is told. States are their own numbers in it.
type diary []struct {
	stepped, terminated bool
	reward              float32
}

// live adds a step, which may end its episode in either way.
func (d *diary) live(b *Buffer, rng *rand.Rand) {
	state := func() []float32 {
		*d = append(*d, make(diary, 1)...)
		return []float32{float32(len(*d) - 1)}
	}
	if len(*d) == 0 {
		b.Begin(state())
	}
	at, ending := len(*d)-1, rng.IntN(8)
	(*d)[at].stepped, (*d)[at].terminated, (*d)[at].reward = true, ending == 0, float32(rng.IntN(9))
	b.Add(at, (*d)[at].reward, state(), ending == 0)
	if ending <= 1 {
		b.Begin(state())
	}
}

func TestSamplesAreWhatHappened(t *testing.T) {
	for _, change := range []func(*Settings){nil, uniform} {
		for _, capacity := range []int{2, 3, 10, 33} {
			b, rng, d := newBuffer(t, capacity, change), newRand(), diary{}
			for i := range 200 {
				d.live(b, rng)
				remembered := map[int]bool{}
				for at := max(len(d)-capacity, 0); at < len(d); at++ {
					if d[at].stepped {
						remembered[at] = true
					}
				}
				if b.Len() != len(remembered) {
					t.Fatalf("capacity %d: Len is %d, want %d", capacity, b.Len(), len(remembered))
				}
				if b.Len() == 0 {
					continue
				}
				steps, seen := 1+i%4, map[int]bool{}
				for _, s := range sample(b, 20*capacity, Draw{Gamma: 0.5, Steps: steps}) {
					at := int(s.State[0])
					seen[at] = true
					want := Transition{State: s.State, Action: at, Discount: 1, Weight: 1, Slot: s.Slot}
					for end := at + steps; at < end && d[at].stepped; at++ {
						want.Reward, want.Span = want.Reward+want.Discount*d[at].reward, want.Span+want.Discount
						want.Discount /= 2
						if d[at].terminated {
							want.Discount = 0
						}
					}
					want.Next = []float32{float32(at)}
					if !reflect.DeepEqual(s, want) {
						t.Fatalf("capacity %d, %d steps: sampled %+v, want %+v", capacity, steps, s, want)
					}
				}
				if !reflect.DeepEqual(seen, remembered) {
					t.Fatalf("capacity %d: sampled %v, want %v", capacity, seen, remembered)
				}
			}
		}
	}
}

func TestLatePrioritiesDoNotReviveAForgottenStep(t *testing.T) {
	b := withErrors(newBuffer(t, 3, nil), 1, 1)
	batch := sample(b, 2, Draw{})
	b.Add(2, 0, []float32{0}, false) // its next state takes the slot of step 0
	b.Prioritize(batch, []float32{9, 9})
	for _, s := range sample(b, 100, Draw{}) {
		if s.Action == 0 {
			t.Fatal("sampled a slot that holds no step")
		}
	}
}

func TestSaveAndLoad(t *testing.T) {
	for _, change := range []func(*Settings){nil, uniform} {
		for _, steps := range []int{0, 5, 100} {
			use := func(b *Buffer, steps int) (all []Transition) {
				rng, d := newRand(), diary{}
				for range steps {
					d.live(b, rng)
					batch := sample(b, 3, Draw{Beta: 0.5, Gamma: 0.9, Steps: 2})
					b.Prioritize(batch, []float32{rng.Float32(), 3 * rng.Float32(), 0})
					all = append(all, batch...)
				}
				return all
			}
			saved, loaded := newBuffer(t, 21, change), newBuffer(t, 21, change)
			use(saved, steps)
			use(loaded, 50)
			var file bytes.Buffer
			if err := saved.Save(&file); err != nil {
				t.Fatal(err)
			}
			if err := loaded.Load(bytes.NewReader(file.Bytes())); err != nil {
				t.Fatal(err)
			}
			if loaded.Len() != saved.Len() || !reflect.DeepEqual(use(loaded, 30), use(saved, 30)) {
				t.Errorf("after %d steps the loaded buffer goes on otherwise", steps)
			}
			if newBuffer(t, 22, change).Load(bytes.NewReader(file.Bytes())) == nil {
				t.Error("loaded into another capacity")
			}
			for cut := range file.Len() {
				if newBuffer(t, 21, change).Load(bytes.NewReader(file.Bytes()[:cut])) == nil {
					t.Fatalf("loaded %d of %d bytes", cut, file.Len())
				}
			}
		}
	}
}

func TestImpossibleBuffers(t *testing.T) {
	for _, c := range []struct {
		change func(*Settings)
		width  int
		want   string
	}{
		{func(s *Settings) { s.Capacity = 1 }, 1, "replay.capacity"},
		{func(s *Settings) { s.Alpha = math.NaN() }, 1, "replay.alpha"},
		{func(s *Settings) { s.Beta = 1.5 }, 1, "replay.beta"},
		{func(s *Settings) { s.Epsilon = 0 }, 1, "replay.epsilon"},
		{func(s *Settings) { s.Capacity = 1 << 25 }, 100, "the limit is 8192 MiB"},
		{uniform, math.MaxInt, "the limit is 8192 MiB"},
		{uniform, 0, "at least 1 number"},
	} {
		s := DefaultSettings()
		c.change(&s)
		if _, err := New(s, c.width); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

package agent

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

// A saved trainer is a line with the format version, a snapshot in gob, the
// replay buffer, and the CRC-32C of all that.
const (
	stateLine   = "allot training state %d\n"
	stateFormat = 3
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

type snapshot struct {
	Progress       progress
	Online, Target []float32
	Random         []byte
	Run            []byte // a run, in JSON
	// State is the current one, if replaying the episode would not give it again: a
	// shortlist depends on the weights of its time.
	State []float32
	// These are the place head's.
	Fit    placeFit
	Trails *trails

	// These are left out where learning does not overlap with acting.
	Acting []float32
	Handed []learned // the batches of the round whose results are not yet taken
}

// learned is what a batch's new priorities follow from.
type learned struct {
	Slots  []int
	Errors []float32
}

// Save writes all that Load needs to go on from here, the best weights included. A
// trainer that is done leaves out its replay buffer, which is most of the state.
func (t *Trainer) Save(w io.Writer) error {
	saveBuffer := t.buffer.Save
	if t.Done() {
		saveBuffer = t.buffer.SaveEmpty
	}
	random, err := t.source.MarshalBinary()
	if err != nil {
		return err
	}
	identity, err := json.Marshal(t.run())
	if err != nil {
		return err
	}
	s := snapshot{Progress: t.at, Online: t.learner.online.Weights(), Target: t.learner.target.Weights(), Random: random, Run: identity}
	if t.architecture.head == calendarHeadName || t.trails != nil {
		s.State, s.Fit = t.state, t.fit()
	}
	if !t.Done() {
		s.Trails = t.trails
	}
	t.saveOverlap(&s)
	digest := crc32.New(castagnoli)
	body := bufio.NewWriterSize(io.MultiWriter(w, digest), 1<<18)
	_, err = fmt.Fprintf(body, stateLine, stateFormat)
	return cmp.Or(
		err,
		gob.NewEncoder(body).Encode(s),
		saveBuffer(body),
		body.Flush(),
		binary.Write(w, binary.LittleEndian, digest.Sum32()),
	)
}

// Load makes a new trainer go on from what one with the same settings and
// scenario saved. It reads r twice: first to see that it is whole.
func (t *Trainer) Load(r io.ReadSeeker) error {
	body, err := verified(r)
	if err != nil {
		return err
	}
	s := snapshot{Trails: t.trails} // gob fills them in
	if err := gob.NewDecoder(body).Decode(&s); err != nil {
		return fmt.Errorf("the training state cannot be read: %w", err)
	}
	if err := t.sameRun(s.Run); err != nil {
		return err
	}
	err = cmp.Or(t.learner.online.SetWeights(s.Online), t.learner.target.SetWeights(s.Target), t.source.UnmarshalBinary(s.Random), t.buffer.Load(body), t.loadOverlap(&s))
	if t.trails != nil {
		t.trails.seen, err = s.Fit.Range, cmp.Or(err, t.trails.head.tariff.SetWeights(s.Fit.Tariff))
	}
	if err != nil {
		return fmt.Errorf("the training state does not fit this run: %w", err)
	}
	t.at = s.Progress
	if err := t.revalidateBest(); err != nil {
		return err
	}
	t.state = t.env.reset(t.at.Episode)
	for _, action := range t.at.Actions {
		state, _, terminated, truncated := t.env.step(int(action))
		t.state = state
		if terminated || truncated {
			// Only plans that differ from the saved run's end its episode early.
			t.nextEpisode()
			return nil
		}
	}
	copy(t.state, s.State)
	return nil
}

func (t *Trainer) saveOverlap(s *snapshot) {
	if t.overlap.updates == 0 {
		return
	}
	s.Acting = t.acting.Weights()
	for _, b := range t.overlap.handed.batches {
		l := learned{Errors: b.Error}
		for _, sample := range b.samples {
			l.Slots = append(l.Slots, sample.Slot)
		}
		s.Handed = append(s.Handed, l)
	}
}

// loadOverlap lets a state of format 1, which knew no overlap, go on without.
func (t *Trainer) loadOverlap(s *snapshot) error {
	if s.Acting == nil {
		t.overlap.updates = 0
		return t.acting.SetWeights(s.Online)
	}
	t.overlap.updates = t.settings.Agent.Overlap
	r := t.overlap.handed
	r.batches, r.err = r.batches[:len(s.Handed)], nil
	for i, l := range s.Handed {
		copy(r.batches[i].Error, l.Errors)
		for j, slot := range l.Slots {
			r.batches[i].samples[j].Slot = slot
		}
	}
	return cmp.Or(t.acting.SetWeights(s.Acting), r.weights.SetWeights(s.Online))
}

// verified checks the version and the checksum, and returns what follows the first line.
func verified(r io.ReadSeeker) (*bufio.Reader, error) {
	size, err := r.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	body := bufio.NewReaderSize(r, 1<<18)
	rewind := func() error {
		_, err := r.Seek(0, io.SeekStart)
		body.Reset(r)
		return err
	}
	if err := rewind(); err != nil {
		return nil, err
	}
	var format int
	start, _ := body.Peek(2 * len(stateLine)) // or all of a shorter file
	if _, err := fmt.Sscanf(string(start), stateLine, &format); err != nil {
		return nil, errors.New("this is not a training state of allot")
	}
	if format > stateFormat {
		return nil, fmt.Errorf("the training state has format %d, but this allot reads up to %d; install a newer one", format, stateFormat)
	}
	digest, stored := crc32.New(castagnoli), uint32(0)
	_, err = io.CopyN(digest, body, size-4)
	if err := cmp.Or(err, binary.Read(body, binary.LittleEndian, &stored)); err != nil {
		return nil, err
	}
	if stored != digest.Sum32() {
		return nil, errors.New("the training state is cut short or damaged")
	}
	if err := rewind(); err != nil {
		return nil, err
	}
	_, err = body.ReadString('\n')
	return body, err
}

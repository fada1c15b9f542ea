package replay

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
)

type header struct {
	Capacity, Width, Latest, Used int64
	Prioritized                   bool
	Greatest                      float64
}

func (b *Buffer) header() header {
	return header{int64(len(b.steps)), int64(b.width), int64(b.latest), int64(b.used), b.tree != nil, b.greatest}
}

// A slot is stored as its step, its leaf and its state.
const stateOffset = 3*4 + 8

var order = binary.LittleEndian

// SaveEmpty writes what Save would for a new buffer of the same settings.
func (b *Buffer) SaveEmpty(w io.Writer) error {
	h := b.header()
	h.Latest, h.Used = h.Capacity-1, 0
	return binary.Write(w, order, h)
}

// Save writes the buffer's content, one slot at a time; give it a buffered writer.
func (b *Buffer) Save(w io.Writer) error {
	if err := binary.Write(w, order, b.header()); err != nil {
		return err
	}
	row := make([]byte, stateOffset+4*b.width)
	for slot, s := range b.steps[:b.used] {
		order.PutUint32(row, uint32(s.Action))
		order.PutUint32(row[4:], math.Float32bits(s.Reward))
		order.PutUint32(row[8:], uint32(s.Kind))
		if b.tree != nil {
			order.PutUint64(row[12:], math.Float64bits(b.tree.get(slot)))
		}
		for i, x := range b.state(slot) {
			order.PutUint32(row[stateOffset+4*i:], math.Float32bits(x))
		}
		if _, err := w.Write(row); err != nil {
			return err
		}
	}
	return nil
}

// Load replaces the content with what Save wrote from one of the same settings.
// It then samples exactly as that one would have.
func (b *Buffer) Load(r io.Reader) error {
	var h header
	if err := binary.Read(r, order, &h); err != nil {
		return err
	}
	if own := b.header(); h.Capacity != own.Capacity || h.Width != own.Width || h.Prioritized != own.Prioritized ||
		h.Used < 0 || h.Used > h.Capacity || h.Latest < 0 || h.Latest >= h.Capacity {
		return errors.New("the saved replay buffer was made with other settings")
	}
	if b.used > 0 { // a new buffer's pages stay untouched
		clear(b.steps)
		b.count = 0
		if b.tree != nil {
			b.tree = newSumTree(len(b.steps))
		}
	}
	b.latest, b.used, b.greatest = int(h.Latest), int(h.Used), h.Greatest
	row := make([]byte, stateOffset+4*b.width)
	for slot := range b.used {
		if _, err := io.ReadFull(r, row); err != nil {
			return err
		}
		b.steps[slot] = step{int32(order.Uint32(row)), math.Float32frombits(order.Uint32(row[4:])), int32(order.Uint32(row[8:]))}
		b.count += oneIf(b.steps[slot].Kind != open)
		if b.tree != nil {
			b.tree.set(slot, math.Float64frombits(order.Uint64(row[12:])))
		}
		state := b.state(slot)
		for i := range state {
			state[i] = math.Float32frombits(order.Uint32(row[stateOffset+4*i:]))
		}
	}
	return nil
}

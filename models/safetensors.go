package models

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/nlpodyssey/safetensors"
)

const formatVersion = 1

// Keys of the file's metadata, beside those of Checkpoint.Meta.
const (
	formatKey   = "allot_format"
	networkKey  = "allot_network"
	checksumKey = "allot_sha256"
)

var ownKeys = []string{formatKey, networkKey, checksumKey}

// description is the JSON under networkKey.
type description struct {
	Inputs    int      `json:"inputs"`
	Hidden    []int    `json:"hidden,omitempty"`
	Outputs   int      `json:"outputs"`
	LastScale float32  `json:"last_scale,omitempty"`
	Custom    string   `json:"custom,omitempty"`
	Matrices  []string `json:"matrices,omitempty"` // of a custom network, in order
}

// Encode returns the checkpoint as a safetensors file; equal checkpoints give
// equal bytes. Layer i is x·W + b with W in "layers.i.weight", of inputs ×
// outputs, and b in "layers.i.bias". A custom network's matrices keep their
// names. The metadata holds Meta and three keys that it must not use:
// allot_format, allot_network and allot_sha256.
func (c *Checkpoint) Encode() ([]byte, error) {
	l, err := c.layout()
	if err != nil {
		return nil, err
	}
	meta, err := c.metadata()
	if err != nil {
		return nil, err
	}
	raw := make([]byte, 0, 4*len(c.Weights))
	for _, w := range c.Weights {
		raw = binary.LittleEndian.AppendUint32(raw, math.Float32bits(w))
	}
	meta[checksumKey] = checksum(meta, raw)
	tensors := map[string]safetensors.TensorView{}
	for i, m := range l {
		tensors[m.name], err = safetensors.NewTensorView(safetensors.F32, c.shape(l, i), raw[4*m.offset:][:4*m.rows*m.cols])
		if err != nil {
			return nil, err
		}
	}
	return safetensors.Serialize(tensors, meta)
}

// metadata returns all of the file's metadata but the checksum.
func (c *Checkpoint) metadata() (map[string]string, error) {
	meta := map[string]string{formatKey: strconv.Itoa(formatVersion)}
	for _, key := range slices.Sorted(maps.Keys(c.Meta)) {
		switch {
		case slices.Contains(ownKeys, key):
			return nil, fmt.Errorf("the checkpoint's metadata cannot use the key %q", key)
		case !utf8.ValidString(key) || !utf8.ValidString(c.Meta[key]):
			return nil, fmt.Errorf("the checkpoint's metadata under %q is not UTF-8", key)
		}
		meta[key] = c.Meta[key]
	}
	d := description{Inputs: c.Spec.Inputs, Hidden: c.Spec.Hidden, Outputs: c.Spec.Outputs, LastScale: c.Spec.LastScale}
	if c.Spec.Custom != nil {
		d.Custom = c.Spec.Custom.Name
		for _, m := range c.custom {
			d.Matrices = append(d.Matrices, m.name)
		}
	}
	text, err := json.Marshal(d)
	meta[networkKey] = string(text)
	return meta, err
}

// shape is that of the i-th tensor. A built-in bias is a vector, as other tools expect.
func (c *Checkpoint) shape(l layout, i int) []uint64 {
	if c.Spec.Custom == nil && i%2 == 1 {
		return []uint64{uint64(l[i].cols)}
	}
	return []uint64{uint64(l[i].rows), uint64(l[i].cols)}
}

// checksum covers the metadata too, since the weights mean nothing without it.
func checksum(meta map[string]string, weights []byte) string {
	h := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(meta)) {
		if key != checksumKey {
			h.Write(fmt.Appendf(nil, "%d:%s%d:%s", len(key), key, len(meta[key]), meta[key]))
		}
	}
	h.Write(weights)
	return hex.EncodeToString(h.Sum(nil))
}

// Decode reads what Encode wrote. Its memory use is bounded by the size of data,
// whatever sizes the file claims.
func Decode(data []byte) (*Checkpoint, error) {
	meta, err := readMetadata(data)
	if err != nil {
		return nil, err
	}
	c, raw, err := readTensors(data, meta[networkKey])
	if err != nil {
		return nil, fmt.Errorf("the checkpoint is damaged: %w", err)
	}
	if checksum(meta, raw) != meta[checksumKey] {
		return nil, errors.New("the checkpoint is damaged: its checksum does not match")
	}
	c.Weights = make([]float32, len(raw)/4)
	for i := range c.Weights {
		c.Weights[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
	}
	if _, err := c.layout(); err != nil {
		return nil, fmt.Errorf("the checkpoint is unusable: %w", err)
	}
	maps.DeleteFunc(meta, func(key, _ string) bool { return slices.Contains(ownKeys, key) })
	c.Meta = meta
	return c, nil
}

// readMetadata tells apart the ways in which data is not a whole checkpoint of
// this format, which the safetensors library does not. A file is 8 bytes that
// give the header's length, the header in JSON, and the tensors.
func readMetadata(data []byte) (map[string]string, error) {
	const maxHeader = 100_000_000 // the format's own limit
	if len(data) == 0 {
		return nil, errors.New("the checkpoint is empty")
	}
	var prefix [8]byte
	rest := data[copy(prefix[:], data):]
	length := binary.LittleEndian.Uint64(prefix[:])
	switch {
	case length > maxHeader || len(rest) > 0 && rest[0] != '{':
		return nil, errors.New("not a checkpoint: the file is not in the safetensors format")
	case len(rest) == 0 || uint64(len(rest)) < length:
		return nil, fmt.Errorf("the checkpoint is cut short: it ends within its header, after %d bytes", len(data))
	}
	var header struct {
		Meta map[string]string `json:"__metadata__"`
	}
	var tensors map[string]struct {
		Offsets [2]uint64 `json:"data_offsets"`
	}
	if err := json.Unmarshal(rest[:length], &header); err != nil {
		return nil, fmt.Errorf("the checkpoint is damaged: its header cannot be read: %w", err)
	}
	if !slices.ContainsFunc(ownKeys, func(key string) bool { return header.Meta[key] != "" }) {
		return nil, errors.New("not a checkpoint: this safetensors file was not written by allot")
	}
	switch version, err := strconv.Atoi(header.Meta[formatKey]); {
	case err != nil || version < 1:
		return nil, fmt.Errorf("the checkpoint is damaged: its format is %q", header.Meta[formatKey])
	case version > formatVersion:
		return nil, fmt.Errorf("the checkpoint has the newer format %d, and this allot reads format %d: upgrade allot", version, formatVersion)
	}
	// An entry that does not parse has no offsets here; readTensors reports it.
	_ = json.Unmarshal(rest[:length], &tensors)
	var end uint64
	for _, t := range tensors {
		end = max(end, t.Offsets[1])
	}
	if have := uint64(len(rest)) - length; have < end {
		return nil, fmt.Errorf("the checkpoint is cut short: it has %d of its %d bytes of weights", have, end)
	}
	return header.Meta, nil
}

// readTensors returns a checkpoint without weights, and their bytes in its order.
func readTensors(data []byte, network string) (c *Checkpoint, raw []byte, err error) {
	defer catch(&err) // the library trusts parts of the header
	file, err := safetensors.Deserialize(data)
	if err != nil {
		return nil, nil, err
	}
	var d description
	if err := json.Unmarshal([]byte(network), &d); err != nil {
		return nil, nil, fmt.Errorf("its description of the network cannot be read: %w", err)
	}
	c = &Checkpoint{Spec: Spec{Inputs: d.Inputs, Hidden: d.Hidden, Outputs: d.Outputs, LastScale: d.LastScale}}
	if err := c.Spec.check(); err != nil {
		return nil, nil, err
	}
	var l layout
	if d.Custom == "" {
		l, err = denseLayout(c.Spec)
	} else {
		l, err = storedLayout(file, d.Matrices)
		c.Spec.Custom, c.custom = &Custom{Name: d.Custom}, l
	}
	if err != nil {
		return nil, nil, err
	}
	if len(l) != file.Len() || 4*l.size() > len(data) {
		return nil, nil, fmt.Errorf("its %d tensors are not the %d of its network", file.Len(), len(l))
	}
	for i, m := range l {
		t, ok := file.Tensor(m.name)
		if !ok || t.DType() != safetensors.F32 || !slices.Equal(t.Shape(), c.shape(l, i)) {
			return nil, nil, fmt.Errorf("it has no float32 tensor %q of shape %v", m.name, c.shape(l, i))
		}
		raw = append(raw, t.Data()...)
	}
	return c, raw, nil
}

// storedLayout takes the sizes of a custom network's matrices from the file.
func storedLayout(file safetensors.SafeTensors, names []string) (layout, error) {
	var l layout
	for _, name := range names {
		t, ok := file.Tensor(name)
		if !ok || len(t.Shape()) != 2 {
			return nil, fmt.Errorf("it has no matrix %q", name)
		}
		if err := l.add(name, int(t.Shape()[0]), int(t.Shape()[1])); err != nil {
			return nil, err
		}
	}
	return l, nil
}

package models

import (
	"bytes"
	"encoding/binary"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gorgonia.org/gorgonia"
)

func encode(t testing.TB, c *Checkpoint) []byte {
	t.Helper()
	data, err := c.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// file lays out a safetensors file as the format's specification says.
func file(header string, tensors []byte) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), []byte(header), tensors)
}

// edit replaces text in the header of a file.
func edit(data []byte, old, replacement string) []byte {
	end := 8 + binary.LittleEndian.Uint64(data)
	return file(strings.Replace(string(data[8:end]), old, replacement, 1), data[end:])
}

// line returns the checkpoint of y = weight·x + bias, written out in full.
func line(weight, bias float32) []byte {
	raw := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, math.Float32bits(weight)), math.Float32bits(bias))
	sum := checksum(map[string]string{"allot_format": "1", "allot_network": `{"inputs":1,"outputs":1}`}, raw)
	return file(`{"__metadata__":{"allot_format":"1","allot_network":"{\"inputs\":1,\"outputs\":1}","allot_sha256":"`+sum+`"},`+
		`"layers.0.weight":{"dtype":"F32","shape":[1,1],"data_offsets":[0,4]},`+
		`"layers.0.bias":{"dtype":"F32","shape":[1],"data_offsets":[4,8]}}`, raw)
}

func TestDecodeReadsFormat1(t *testing.T) {
	c, err := Decode(line(3, 1))
	if err != nil {
		t.Fatal(err)
	}
	for _, engine := range engines {
		n, err := c.Network(engine, nil)
		if err != nil {
			t.Fatal(err)
		}
		near(t, engine, n.Forward([]float32{2}, 1), []float32{7}, 0)
	}
}

func TestCheckpointRoundTrip(t *testing.T) {
	meta := map[string]string{"head": "price", "b": `"<é>"`, "c": "", "d": "4"}
	// More than ten layers, as the file sorts tensors by name.
	for _, v := range variants(Spec{Inputs: 5, Hidden: slices.Repeat([]int{4}, 11), Outputs: 3, LastScale: 0.1}) {
		n := mustNew(t, v.spec, v.engine)
		data := encode(t, n.Checkpoint(meta))
		c, err := Decode(data)
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(c.Meta, meta) {
			t.Errorf("%s: metadata %v", v.name, c.Meta)
		}
		for range 20 {
			if !bytes.Equal(encode(t, c), data) {
				t.Fatalf("%s: the bytes vary", v.name)
			}
		}
		for _, engine := range []string{"auto", "gorgonia"} {
			back, err := c.Network(engine, v.spec.Custom)
			if err != nil {
				t.Fatal(err)
			}
			near(t, v.name, back.Weights(), n.Weights(), 0)
			near(t, v.name, back.Forward(ones(5), 1), n.Forward(ones(5), 1), 1e-6)
		}
	}
}

func TestDecodeNamesTheCause(t *testing.T) {
	good := line(3, 1)
	for _, c := range []struct {
		want string
		data []byte
	}{
		{"is empty", nil},
		{"not in the safetensors format", []byte("pool:\n  cores: 40\n")},
		{"not in the safetensors format", []byte("PK\x03\x04\x00\x00\x00\x00archive/data.pkl")},
		{"not written by allot", file(`{"w":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}}`, make([]byte, 4))},
		{"newer format 2", edit(good, `"allot_format":"1"`, `"allot_format":"2"`)},
		{"NaN", line(nan, 1)},
		{"+Inf", line(1, float32(math.Inf(1)))},
		{"damaged", append(slices.Clone(good), 0)},
		{"damaged", edit(good, `F32`, `I32`)},
		{"damaged", edit(good, `[1,1]`, `[4294967296,4294967296]`)},
		{"damaged", edit(good, `\"inputs\":1`, `\"inputs\":16000000`)},
		{"too large", edit(good, `\"inputs\":1`, `\"inputs\":1,\"hidden\":[999999999999]`)},
		{"cut short", binary.LittleEndian.AppendUint64(nil, 99_000_000)},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Decode(c.data)
		runtime.ReadMemStats(&after)
		wantError(t, err, c.want)
		if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20 {
			t.Errorf("%s: took %d bytes of memory", c.want, used)
		}
	}
}

func TestEveryCutAndEveryFlippedBitIsNoticed(t *testing.T) {
	want := mustNew(t, Spec{Inputs: 2, Hidden: []int{2}, Outputs: 2}, "auto").Checkpoint(map[string]string{"head": "price"})
	data := encode(t, want)
	for n := 1; n < len(data); n++ {
		_, err := Decode(data[:n])
		wantError(t, err, "cut short")
	}
	for bit := range 8 * len(data) {
		spoilt := slices.Clone(data)
		spoilt[bit/8] ^= 1 << (bit % 8)
		if c, err := Decode(spoilt); err == nil && !reflect.DeepEqual(c, want) {
			t.Fatalf("bit %d: read %+v", bit, c)
		}
	}
}

func TestEncodeRefuses(t *testing.T) {
	for want, spoil := range map[string]func(*Checkpoint){
		"NaN":                func(c *Checkpoint) { c.Weights[4] = nan },
		"weights, not":       func(c *Checkpoint) { c.Spec.Inputs++ },
		"cannot use the key": func(c *Checkpoint) { c.Meta = map[string]string{formatKey: "7"} },
		"not UTF-8":          func(c *Checkpoint) { c.Meta = map[string]string{"name": "\xff"} },
		"must come from":     func(c *Checkpoint) { c.Spec.Custom = branching },
	} {
		c := mustNew(t, small, "auto").Checkpoint(nil)
		spoil(c)
		_, err := c.Encode()
		wantError(t, err, want)
	}
}

func TestCheckpointNeedsItsOwnNetwork(t *testing.T) {
	c := mustNew(t, Spec{Inputs: 2, Outputs: 2, Custom: branching}, "auto").Checkpoint(nil)
	linear := func(x node, outputs int, p paramFunc) (node, error) { return gorgonia.Mul(x, p("w", 2, outputs)) }
	renamed := func(x node, outputs int, p paramFunc) (node, error) {
		return branching.Build(x, outputs, func(name string, rows, cols int) node { return p(name+"2", rows, cols) })
	}
	for want, custom := range map[string]*Custom{
		"only a Go program": nil,
		`not "linear"`:      {"linear", linear},
		"makes 1 matrices":  {"branching", linear},
		`no matrix "x2"`:    {"branching", renamed},
	} {
		_, err := c.Network("auto", custom)
		wantError(t, err, want)
	}
	_, err := mustNew(t, small, "auto").Checkpoint(nil).Network("auto", branching)
	wantError(t, err, "built-in")
}

// FuzzDecode demands that whatever is read can be written and read again.
func FuzzDecode(f *testing.F) {
	f.Add(line(3, 1))
	f.Add(encode(f, mustNew(f, Spec{Inputs: 1, Outputs: 1, Custom: branching}, "auto").Checkpoint(nil)))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := Decode(data)
		if err != nil {
			return
		}
		if again, err := Decode(encode(t, c)); err != nil || !reflect.DeepEqual(again, c) {
			t.Errorf("read %+v, then %+v, %v", c, again, err)
		}
	})
}

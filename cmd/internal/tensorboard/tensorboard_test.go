package tensorboard

import (
	"bytes"
	"encoding/binary"
	"testing"
)

// checksum is TFRecord's masked CRC-32C, bit by bit from the polynomial.
func checksum(data []byte) uint32 {
	crc := ^uint32(0)
	for _, b := range data {
		crc ^= uint32(b)
		for range 8 {
			crc = crc>>1 ^ 0x82f63b78*(crc&1)
		}
	}
	crc = ^crc
	return (crc>>15 | crc<<17) + 0xa282ead8
}

func records(t *testing.T, file []byte) []string {
	t.Helper()
	var all []string
	for len(file) > 0 {
		n := binary.LittleEndian.Uint64(file)
		data := file[12 : 12+n]
		if binary.LittleEndian.Uint32(file[8:]) != checksum(file[:8]) || binary.LittleEndian.Uint32(file[12+n:]) != checksum(data) {
			t.Fatalf("record %d has a wrong checksum", len(all))
		}
		all, file = append(all, string(data)), file[16+n:]
	}
	return all
}

func TestRecordsFollowTheWireFormat(t *testing.T) {
	file := encode([]Event{{Step: 300, WallTime: 2, Tag: "loss", Value: 1.5}})
	const atTwo = "\x09\x00\x00\x00\x00\x00\x00\x00\x40"
	version := atTwo + "\x1a\x0dbrain.Event:2"
	scalar := atTwo + "\x10\xac\x02" + "\x2a\x0d\x0a\x0b" + "\x0a\x04loss" + "\x15\x00\x00\xc0\x3f"
	if got := records(t, file); len(got) != 2 || got[0] != version || got[1] != scalar {
		t.Errorf("got %q, want %q and %q", got, version, scalar)
	}
}

func TestAppendContinuesAFile(t *testing.T) {
	events := []Event{{0, 1, "a", 1}, {1 << 30, 2, "réponse/\xff", -2}, {5, 3, "", 0}}
	whole, parts := encode(events), appendEvents(encode(events[:1]), events[1:])
	if !bytes.Equal(whole, parts) || len(records(t, parts)) != 4 {
		t.Errorf("in parts %q, at once %q", parts, whole)
	}
}

// Package tensorboard writes scalars as TensorBoard event files. TensorBoard
// finds a file whose name contains "tfevents".
package tensorboard

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// An Event is one value of one scalar.
type Event struct {
	Step     int
	WallTime float64 // seconds since 1970
	Tag      string
	Value    float64 // stored as a float32
}

// Field numbers in TensorFlow's event.proto and summary.proto.
const (
	eventWallTime    = 1
	eventStep        = 2
	eventFileVersion = 3
	eventSummary     = 5
	summaryValue     = 1
	valueTag         = 1
	valueSimple      = 2
)

// encode gives a whole event file: the version record, then the events.
func encode(events []Event) []byte {
	var start float64
	if len(events) > 0 {
		start = events[0].WallTime
	}
	version := appendBytes(wallTime(start), eventFileVersion, []byte("brain.Event:2"))
	return appendEvents(appendRecord(nil, version), events)
}

func appendEvents(b []byte, events []Event) []byte {
	for _, e := range events {
		b = appendRecord(b, encodeEvent(e))
	}
	return b
}

func encodeEvent(e Event) []byte {
	value := appendBytes(nil, valueTag, []byte(strings.ToValidUTF8(e.Tag, "\uFFFD"))) // readers refuse other strings
	value = protowire.AppendTag(value, valueSimple, protowire.Fixed32Type)
	value = protowire.AppendFixed32(value, math.Float32bits(float32(e.Value)))

	event := protowire.AppendTag(wallTime(e.WallTime), eventStep, protowire.VarintType)
	event = protowire.AppendVarint(event, uint64(e.Step))
	return appendBytes(event, eventSummary, appendBytes(nil, summaryValue, value))
}

func wallTime(seconds float64) []byte {
	return protowire.AppendFixed64(protowire.AppendTag(nil, eventWallTime, protowire.Fixed64Type), math.Float64bits(seconds))
}

func appendBytes(b []byte, field protowire.Number, data []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(b, field, protowire.BytesType), data)
}

// appendRecord frames data as a TFRecord: its length, then itself, each
// followed by its checksum.
func appendRecord(b, data []byte) []byte {
	for _, part := range [][]byte{binary.LittleEndian.AppendUint64(nil, uint64(len(data))), data} {
		crc := crc32.Checksum(part, crc32.MakeTable(crc32.Castagnoli))
		b = binary.LittleEndian.AppendUint32(append(b, part...), bits.RotateLeft32(crc, -15)+0xa282ead8)
	}
	return b
}

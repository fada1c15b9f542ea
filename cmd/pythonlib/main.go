//go:build cgo

// Command lib is the C library that the Python package allot_gym loads; setup.py
// builds it with -buildmode=c-shared. Its interface is private to that package.
//
// Go objects cross as handles. A function that returns a string returns NULL or a
// reply in JSON, which the caller gives to allot_free. A panic becomes a reply too.
package main

/*
#include <stdint.h>
#include <stdlib.h>
*/
import "C"

import (
	"encoding/json"
	"runtime/cgo"
	"time"
	"unsafe"

	"github.com/allot-rl/allot/cmd/internal/gym"
)

func main() {}

func value[T any](handle C.uintptr_t) T { return cgo.Handle(handle).Value().(T) }

func (r reply) toC() *C.char { return C.CString(r.encode()) }

// failure is the reply for an error, or NULL for none.
func failure(err error) *C.char {
	if err == nil {
		return nil
	}
	return reply{Error: err.Error()}.toC()
}

// guard, deferred, turns a panic into the function's reply.
func guard(result **C.char) {
	if p := recover(); p != nil {
		*result = panicReply(p).toC()
	}
}

//export allot_free
func allot_free(text *C.char) { C.free(unsafe.Pointer(text)) }

//export allot_release
func allot_release(handle C.uintptr_t) (result *C.char) {
	defer guard(&result)
	if j, ok := value[any](handle).(*job); ok {
		j.cancel()
	}
	cgo.Handle(handle).Delete()
	return nil
}

// allot_start begins a request that may take long, and returns its job. Python
// handles signals only between calls, so it waits for the job in short turns.
//
//export allot_start
func allot_start(request *C.char) C.uintptr_t {
	return C.uintptr_t(cgo.NewHandle(start(C.GoString(request))))
}

//export allot_wait
func allot_wait(handle C.uintptr_t, milliseconds C.int64_t) (result *C.char) {
	defer guard(&result)
	return value[*job](handle).wait(time.Duration(milliseconds) * time.Millisecond).toC()
}

// allot_batch makes n environments over the caller's arrays, which must outlive them. The options
// are JSON, and inputs is the width of the observations.
//
//export allot_batch
func allot_batch(scenario C.uintptr_t, options *C.char, n, inputs C.int64_t, actions, observations, masks, facts unsafe.Pointer) (result *C.char) {
	defer guard(&result)
	var o gym.BatchOptions
	if err := json.Unmarshal([]byte(C.GoString(options)), &o); err != nil {
		return failure(err)
	}
	sc := value[*gym.Scenario](scenario)
	summary := sc.Summary()
	batch, err := sc.NewBatch(o, gym.Buffers{
		Actions:      unsafe.Slice((*int64)(actions), n),
		Observations: unsafe.Slice((*float32)(observations), n*inputs),
		Masks:        unsafe.Slice((*bool)(masks), int(n)*summary.Actions),
		Facts:        unsafe.Slice((*float64)(facts), int(n)*summary.Facts),
	})
	if err != nil {
		return failure(err)
	}
	return reply{Value: cgo.NewHandle(batch)}.toC()
}

//export allot_reset
func allot_reset(batch C.uintptr_t, i C.int64_t, seed C.uint64_t, episode C.int64_t) (result *C.char) {
	defer guard(&result)
	return failure(value[*gym.Batch](batch).Reset(int(i), uint64(seed), int(episode)))
}

//export allot_next
func allot_next(batch C.uintptr_t, i C.int64_t) (result *C.char) {
	defer guard(&result)
	return failure(value[*gym.Batch](batch).Next(int(i)))
}

//export allot_step
func allot_step(batch C.uintptr_t) (result *C.char) {
	defer guard(&result)
	return failure(value[*gym.Batch](batch).Step())
}

// allot_state copies a part of environment i's state into a buffer of size bytes, as far
// as it fits, and sets length to the whole part's.
//
//export allot_state
func allot_state(batch C.uintptr_t, i, part C.int64_t, buffer unsafe.Pointer, size C.int64_t, length *C.int64_t) (result *C.char) {
	defer guard(&result)
	state := value[*gym.Batch](batch).State(int(i), int(part))
	copy(unsafe.Slice((*byte)(buffer), size), state)
	*length = C.int64_t(len(state))
	return nil
}

//go:build cgo

// Command lib is the C library that the Python package allot_gym loads; setup.py
// builds it with -buildmode=c-shared. Its interface is private to that package.
//
// Go objects cross as handles. A function that returns a string returns NULL or a
// reply in JSON, which the caller gives to allot_free. A panic becomes a reply too.
package main

/*
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
*/
import "C"

import (
	"runtime/cgo"
	"time"
	"unsafe"

	"github.com/allot-rl/allot/cmd/internal/gym"
	"github.com/allot-rl/allot/env"
)

func main() {}

func value[T any](handle C.uintptr_t) T { return cgo.Handle(handle).Value().(T) }

func (r reply) toC() *C.char { return C.CString(r.encode()) }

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

// allot_batch makes n environments over the caller's arrays, which must outlive them.
//
//export allot_batch
func allot_batch(scenario C.uintptr_t, phase C.int64_t, heldOut C.bool, n, maxSteps C.int64_t,
	actions, observations, masks, facts unsafe.Pointer,
) (result *C.char) {
	defer guard(&result)
	sc := value[*gym.Scenario](scenario)
	batch := sc.NewBatch(env.Phase(phase), bool(heldOut), gym.Buffers{
		Actions:      unsafe.Slice((*int64)(actions), n),
		Observations: unsafe.Slice((*float32)(observations), int(n)*sc.Inputs()),
		Masks:        unsafe.Slice((*bool)(masks), int(n)*sc.Actions()),
		Facts:        unsafe.Slice((*float64)(facts), n*gym.Facts),
	})
	batch.MaxSteps = int(maxSteps)
	return reply{Value: cgo.NewHandle(batch)}.toC()
}

//export allot_reset
func allot_reset(batch C.uintptr_t, i C.int64_t, seed C.uint64_t, episode C.int64_t) (result *C.char) {
	defer guard(&result)
	value[*gym.Batch](batch).Reset(int(i), uint64(seed), int(episode))
	return nil
}

//export allot_next
func allot_next(batch C.uintptr_t, i C.int64_t) (result *C.char) {
	defer guard(&result)
	value[*gym.Batch](batch).Next(int(i))
	return nil
}

//export allot_step
func allot_step(batch C.uintptr_t) (result *C.char) {
	defer guard(&result)
	if err := value[*gym.Batch](batch).Step(); err != nil {
		return reply{Error: err.Error()}.toC()
	}
	return nil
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

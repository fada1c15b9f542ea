package main

import (
	"math"
	"testing"

	"github.com/allot-rl/allot/models"
)

// From rest the equations come to ẍ = 400/41 and θ̈ = −600/41.
func TestCartPoleFromRest(t *testing.T) {
	var c cartPole
	c.Step(1)
	if c.x != 0 || c.angle != 0 || math.Abs(c.speed-tick*400/41) > 1e-12 || math.Abs(c.spin+tick*600/41) > 1e-12 {
		t.Errorf("after one push right: %+v", c)
	}
	for terminated := false; !terminated; {
		_, _, terminated, _ = c.Step(1)
		if c.steps > 12 {
			t.Fatal("pushed one way, the pole does not fall")
		}
	}
}

func TestCliffwalkValues(t *testing.T) {
	c := newCliffwalk(2)
	c.Reset(0)
	if _, reward, terminated, _ := c.Step(0); reward != 0 || terminated {
		t.Error("the first step does not lead on")
	}
	if _, reward, terminated, _ := c.Step(1); reward != 1 || !terminated {
		t.Error("the last step is not rewarded")
	}
	net, err := models.New(models.Spec{Inputs: 2, Outputs: 2}, "auto", 1)
	if err != nil {
		t.Fatal(err)
	}
	for want, weights := range map[float64][]float32{0: {0.5, 0, 0, 1, 0, 0}, 1.25 / 4: make([]float32, 6)} {
		if err := net.SetWeights(weights); err != nil {
			t.Fatal(err)
		}
		if got := c.squaredError(net); got != want {
			t.Errorf("weights %v: error %v, want %v", weights, got, want)
		}
	}
}

package plan_test

import (
	"context"
	"fmt"
	"log"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
)

func Example() {
	g := &graphs.Graph{
		Name: "photo",
		Tasks: []graphs.Task{
			{ID: "shoot", Work: 1, Pin: graphs.OnDevice},
			{ID: "sharpen", Work: 8, Output: 4},
		},
		Edges: []graphs.Edge{{From: 0, To: 1, Data: 4}},
	}
	planner := plan.Planner{
		Platform: plan.Platform{
			DeviceSpeed: 1, EdgeSpeed: 4, DeviceCores: 2, LinkSpeed: 1,
			Placement: "auto", Link: "serial", Hold: "last-use",
		},
		MaxCores: 1, MaxBandwidth: 2,
	}
	plans, err := planner.Plans(context.Background(), g)
	if err != nil {
		log.Fatal(err)
	}
	for bandwidth := 1; bandwidth <= 2; bandwidth++ {
		p := plans.At(1, bandwidth)
		fmt.Printf("bandwidth %d: sharpen on the %s, run time %v, hold time %v\n", bandwidth, p.Tasks[1].Place, p.RunTime, p.HoldTime)
	}
	// Output:
	// bandwidth 1: sharpen on the device, run time 9, hold time 0
	// bandwidth 2: sharpen on the edge, run time 7, hold time 7
}

package graphs_test

import (
	"fmt"
	"log"

	"github.com/allot-rl/allot/graphs"
)

func Example() {
	g := &graphs.Graph{
		Tasks: []graphs.Task{
			{ID: "capture", Work: 1, Pin: graphs.OnDevice},
			{ID: "detect", Work: 8},
			{ID: "log", Work: 2},
		},
		Edges: []graphs.Edge{{From: 0, To: 1, Data: 3}, {From: 0, To: 2}},
	}
	if err := g.Validate(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(g.TotalWork(), g.CriticalPathWork())
	// Output: 11 9
}

func ExampleShape() {
	shape := graphs.DefaultShape("fft")
	shape.Size = 8
	library, err := shape.Generate(1, 42)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(library[0].Name, len(library[0].Tasks))
	// Output: fft-00 41
}

package models_test

import (
	"fmt"
	"log"

	"gorgonia.org/gorgonia"

	"github.com/allot-rl/allot/models"
)

// fit teaches a network of one input and one output that f(1) = 2 and f(2) = 5.
func fit(net *models.Network) {
	batch := &models.Batch{
		Rows: 2, X: []float32{1, 2}, Target: []float32{2, 5},
		Mix: []float32{1, 1}, Weight: []float32{1, 1}, Error: make([]float32, 2),
	}
	adam := &models.Optimizer{Kind: "adam"}
	for range 1000 {
		if _, err := net.Learn(batch, adam, 0.02); err != nil {
			log.Fatal(err)
		}
	}
}

// Train on one engine, save, and load on the other.
func Example() {
	net, err := models.New(models.Spec{Inputs: 1, Hidden: []int{16}, Outputs: 1}, "fused", 1)
	if err != nil {
		log.Fatal(err)
	}
	fit(net)
	file, err := net.Checkpoint(nil).Encode()
	if err != nil {
		log.Fatal(err)
	}

	saved, err := models.Decode(file)
	if err != nil {
		log.Fatal(err)
	}
	net, err = saved.Network("gorgonia", nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", net.Forward([]float32{1, 2}, 2))
	// Output: [2.0 5.0]
}

// A tanh layer with a bias, and a linear path around it.
func ExampleCustom() {
	skip := &models.Custom{
		Name: "tanh-skip",
		Build: func(x *gorgonia.Node, outputs int, param func(string, int, int) *gorgonia.Node) (*gorgonia.Node, error) {
			must, inputs := gorgonia.Must, x.Shape()[1]
			h := must(gorgonia.Mul(x, param("in", inputs, 16)))
			h = must(gorgonia.BroadcastAdd(h, param("bias", 1, 16), nil, []byte{0}))
			h = must(gorgonia.Mul(must(gorgonia.Tanh(h)), param("out", 16, outputs)))
			return gorgonia.Add(h, must(gorgonia.Mul(x, param("skip", inputs, outputs))))
		},
	}
	net, err := models.New(models.Spec{Inputs: 1, Outputs: 1, Custom: skip}, "auto", 1)
	if err != nil {
		log.Fatal(err)
	}
	fit(net)
	fmt.Printf("%s %.1f\n", net.Engine(), net.Forward([]float32{1, 2}, 2))
	// Output: gorgonia [2.0 5.0]
}

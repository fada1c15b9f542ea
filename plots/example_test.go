package plots_test

import (
	"log"
	"os"

	"github.com/allot-rl/allot/plots"
)

func Example() {
	figure, err := plots.Compare(plots.Comparison{
		Scores: []plots.Score{
			{Policy: "dqn", Estimate: plots.Estimate{Value: 2.76, Low: 2.74, High: 2.78}},
			{Policy: "fixed:1,2", Estimate: plots.Estimate{Value: 3.08}},
		},
		Bound: 2.53,
	})
	if err != nil {
		log.Fatal(err)
	}
	// figure.Save("policies.pdf") would draw it.
	if err := figure.Write(os.Stdout, "csv"); err != nil {
		log.Fatal(err)
	}
	// Output:
	// policy,value,low,high,unstable
	// dqn,2.76,2.74,2.78,false
	// "fixed:1,2",3.08,,,false
	// bound,2.53,,,
}

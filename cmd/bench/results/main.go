// Command results trains and scores the agent for one section of
// docs/results.md, and prints it as Markdown. scripts/results.sh runs them all.
//
//	ALLOT_CORPUS=DIR go run ./cmd/bench/results SECTION
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/display"
)

var sections = map[string]func() display.Table{
	"presets":        presets,
	"tasks":          placing,
	"unseen":         unseen,
	"dws":            dws,
	"tasks-ablation": placingAblation,
	"head":           head,
	"arrival":        arrival,
	"ablation":       ablation,
}

var extra = flag.String("set", "", "one more `KEY=VALUE` for every scenario, such as train.steps=1000 to try the script")

func main() {
	flag.Parse()
	log.SetFlags(0)
	section, ok := sections[flag.Arg(0)]
	if !ok {
		log.Fatalf("name one section of %v", slices.Sorted(maps.Keys(sections)))
	}
	if os.Getenv("ALLOT_CORPUS") == "" {
		log.Fatal("set ALLOT_CORPUS to the folder of public input files")
	}
	fmt.Print(section().Markdown())
}

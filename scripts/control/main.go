// Command control trains allot's learner on two problems that others defined,
// through the public packages alone, and prints the results as Markdown.
//
//	go run ./scripts/control [cartpole] [cliffwalk]
package main

import (
	"fmt"
	"log"
	"os"
)

func main() {
	log.SetFlags(0)
	problems := map[string]func(){"cartpole": reportCartPole, "cliffwalk": reportCliffwalk}
	names := os.Args[1:]
	if len(names) == 0 {
		names = []string{"cartpole", "cliffwalk"}
	}
	for i, name := range names {
		report, ok := problems[name]
		if !ok {
			log.Fatalf("there is no problem %q; there are cartpole and cliffwalk", name)
		}
		if i > 0 {
			fmt.Println()
		}
		report()
	}
}

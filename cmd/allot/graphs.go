package main

import "github.com/spf13/cobra"

func newGraphs(_ streams) *cobra.Command {
	return group("graphs", "Inspect, plan, generate and convert graphs")
}

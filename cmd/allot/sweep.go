package main

import "github.com/spf13/cobra"

func newSweep(_ streams) *cobra.Command { return &cobra.Command{Use: "sweep"} }

package main

import "github.com/spf13/cobra"

func newReport(_ streams) *cobra.Command { return &cobra.Command{Use: "report"} }

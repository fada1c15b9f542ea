package main

import "github.com/spf13/cobra"

func newSize(_ streams) *cobra.Command { return &cobra.Command{Use: "size"} }

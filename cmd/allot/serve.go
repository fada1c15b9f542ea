package main

import "github.com/spf13/cobra"

func newServe(_ streams) *cobra.Command { return &cobra.Command{Use: "serve"} }

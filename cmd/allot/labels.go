package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/results"
)

const (
	labelHelp  = "show a policy under another name, as `NAME=TEXT` (repeatable)"
	columnHelp = ", as `NAME=TEXT`; NAME may be a swept setting (repeatable)"
)

// addLook adds the flags of a command's tables.
func addLook(cmd *cobra.Command, look *results.Look) {
	cmd.Flags().Func("label", "in the table, "+labelHelp, setLabel(&look.Rows))
	cmd.Flags().Func("column", "give a column another header"+columnHelp, addLabel(&look.Columns))
	cmd.Flags().BoolVar(&look.NoBounds, "no-bounds", false, "leave the bounds out of the table")
}

// setLabel reads NAME=TEXT. A name may hold = itself, so the last one parts them.
func setLabel(labels *map[string]string) func(string) error {
	return setPair(labels, strings.LastIndex, "NAME=TEXT, as in best-fixed=Static")
}

func setTick(ticks *map[string]string) func(string) error {
	return setPair(ticks, strings.Index, "VALUE=TEXT, as in 10=small")
}

func setPair(pairs *map[string]string, find func(text, mark string) int, form string) func(string) error {
	return func(text string) error {
		i := find(text, "=")
		if i < 1 || i == len(text)-1 {
			return errors.New("expected " + form)
		}
		if *pairs == nil {
			*pairs = map[string]string{}
		}
		(*pairs)[text[:i]] = text[i+1:]
		return nil
	}
}

func addLabel(labels *display.Labels) func(string) error {
	return func(text string) error {
		if strings.Index(text, "=") < 1 {
			return errors.New("expected NAME=TEXT, as in pool.cores=Cores")
		}
		*labels = append(*labels, text)
		return nil
	}
}

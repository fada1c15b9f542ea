package main

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var wantedByType = map[string]string{
	"int":      "a whole number",
	"uint64":   "a whole number from 0",
	"float64":  "a number",
	"bool":     "true or false",
	"duration": "a time such as 30s or 5m",
}

// explainFlag says what a flag wanted, where pflag would quote Go's parser.
func explainFlag(_ *cobra.Command, err error) error {
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok {
		return err
	}
	flag := invalid.GetFlag()
	wanted, known := wantedByType[flag.Value.Type()]
	switch {
	case !known:
		return fmt.Errorf("--%s %s: %w", flag.Name, invalid.GetValue(), invalid.Unwrap())
	case errors.Is(err, strconv.ErrRange):
		return fmt.Errorf("--%s %s is out of range", flag.Name, invalid.GetValue())
	}
	return fmt.Errorf("--%s must be %s, not %q", flag.Name, wanted, invalid.GetValue())
}

package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"
)

// numbers is a repeatable flag of numbers that are not negative. Unlike pflag's
// own, it does not split at commas, which may be decimal ones.
type numbers []float64

func (n *numbers) Set(text string) error {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !(x >= 0) || math.IsInf(x, 1) {
		return errors.New("expected one number such as 0.6; repeat the flag for more")
	}
	*n = append(*n, x)
	return nil
}

func (n *numbers) String() string {
	if len(*n) == 0 {
		return ""
	}
	return fmt.Sprint(*n)
}

func (*numbers) Type() string { return "number" }

package sweep

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Shard is every Count-th run, from run Index on. The zero value is all runs.
// It is a command-line flag.
type Shard struct{ Index, Count int }

// Set reads I/N.
func (s *Shard) Set(text string) error {
	i, n, _ := strings.Cut(text, "/")
	index, err1 := strconv.Atoi(i)
	count, err2 := strconv.Atoi(n)
	if err1 != nil || err2 != nil || index < 0 || index >= count {
		return errors.New("expected I/N with I from 0 to N-1, as in 0/4")
	}
	*s = Shard{index, count}
	return nil
}

func (s *Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Type names the flag's value in help.
func (*Shard) Type() string { return "I/N" }

func (s *Shard) of(all []cellRun) (runs []cellRun) {
	for i, r := range all {
		if i%max(s.Count, 1) == s.Index {
			runs = append(runs, r)
		}
	}
	return runs
}

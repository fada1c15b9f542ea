package env

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/allot-rl/allot/internal/check"
)

// Arrivals say when users come. A Rate that is not zero wins over Load; with
// neither, a trace keeps its own times.
type Arrivals struct {
	Process     string  `yaml:"process" oneof:"poisson bursty trace" doc:"bursty alternates between 1.6 and 0.4 times the rate"`
	Load        Range   `yaml:"load" doc:"rate as a share of capacity; [low, high] draws one for each episode"`
	Rate        Range   `yaml:"rate" unit:"rate" zero:"trace" doc:"users in a unit of time, or [low, high]; the word trace keeps a trace's own times"`
	Trace       string  `yaml:"trace" path:"" doc:"file of arrival times to replay"`
	TimeColumn  string  `yaml:"time_column" reader:"" doc:"the trace's column of times; found if empty"`
	TimeUnit    string  `yaml:"time_unit" reader:"" doc:"unit of the trace's times if they are numbers: s, ms, us, ns, min, h or d; found if empty"`
	TimeFormat  string  `yaml:"time_format" reader:"" doc:"layout of the trace's dates, such as %Y%m%d%H%M%S; found if empty"`
	TimeValues  string  `yaml:"time_values" reader:"" doc:"times, or gaps if each number is the time since the row above; times if empty and not in doubt"`
	CountColumn string  `yaml:"count_column" reader:"" doc:"the trace's column with each row's number of arrivals, or none"`
	Rows        string  `yaml:"rows" reader:"" doc:"which rows of the trace count: all, each job's first, or a condition such as event=submit"`
	GraphColumn string  `yaml:"graph_column" reader:"" doc:"the trace's column of graph names, if any"`
	DateOrder   string  `yaml:"date_order" reader:"" doc:"day-first or month-first, for dates that could be either"`
	TrainShare  float64 `yaml:"train_share" doc:"share of a trace's rows to train on; the later rest is for evaluation, so 0 scores all of it"`
}

// Range is a number that each episode draws evenly from Low to High.
type Range struct{ Low, High float64 }

// Exactly is the range that always gives x.
func Exactly(x float64) Range { return Range{x, x} }

// Mean is the middle of the range.
func (r Range) Mean() float64 { return r.at(0.5) }

func (r Range) at(u float64) float64 { return r.Low + float64(u*(r.High-r.Low)) }

func (a Arrivals) validate() error {
	if a.Process == "trace" && a.Trace == "" {
		return errors.New("arrivals.process is trace, but arrivals.trace names no file")
	}
	return cmp.Or(
		check.Between("arrivals.train_share", a.TrainShare, 0, 0.99),
		a.validateRate(),
	)
}

func (a Arrivals) validateRate() error {
	key, r := "arrivals.rate", a.Rate
	if r == (Range{}) {
		key, r = "arrivals.load", a.Load
	}
	switch {
	case r == (Range{}) && a.Process == "trace":
		return nil
	case r == (Range{}):
		return errors.New("without a trace, arrivals.load or arrivals.rate must be a number above 0")
	case r.Low > r.High:
		return fmt.Errorf("%s goes from %v down to %v; give the low end first", key, r.Low, r.High)
	}
	return cmp.Or(check.Positive(key, r.Low), check.Positive(key, r.High))
}

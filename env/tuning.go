package env

import "context"

// Traffic is the arrivals of a scenario, with the episodes that suit them.
type Traffic struct {
	Arrivals Arrivals
	Episode  Episode
}

// ForTuning is the scenario that rules are tuned on. That is sc itself, unless a whole trace is
// scored and [Settings.TuneOn] gives other traffic.
func (sc *Scenario) ForTuning(ctx context.Context) (*Scenario, error) {
	s := sc.Settings()
	if s.TuneOn == nil || sc.trace == nil || sc.trace.Split > 0 {
		return sc, nil
	}
	s.Arrivals, s.Episode = s.TuneOn.Arrivals, s.TuneOn.Episode
	quiet := *sc
	quiet.options.Warn = nil
	tuning, err := quiet.With(ctx, s)
	if err == nil {
		tuning.rules.missWeight = sc.rules.missWeight // which differ in [Scenario.AtHead]
	}
	return tuning, err
}

package agent

import "github.com/allot-rl/allot/models"

// progress is all that changes in a run, but for the networks, the replay
// buffer, the random numbers and the environment. Its fields are saved by name.
type progress struct {
	Step, Updates, Episode int
	Due                    int     // updates that wait for their round to fill
	Actions                []int32 // of the current episode
	EpisodeReturn          float64
	MeanReward             float64
	Optimizer              models.Optimizer
	Returns, Losses        sum
	Log                    []Metrics
	BestWeights            []float32
	BestFit                placeFit
	BestCost               float64
	BestStep               int
}

type sum struct{ Total, Count float64 }

func (s *sum) add(x float64) { s.Total, s.Count = s.Total+x, s.Count+1 }
func (s sum) mean() float64  { return s.Total / s.Count }

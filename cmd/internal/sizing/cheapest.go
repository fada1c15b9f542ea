package sizing

import (
	"cmp"
	"slices"
)

// coarse is the most numbers of cores that one pass of the search tries.
const coarse = 48

// grain is the difference in an amount that is not worth a question: half a percent.
func grain(amount int) int { return max(amount/200, 1) }

// cheapest improves on best, a pool that is good enough. More bandwidth never hurts,
// so one question settles whether a number of cores can do better: is it enough with
// all the bandwidth that is still cheaper? Up to coarse cores it asks that of every
// number; beyond, of evenly spaced ones and then more finely around the best.
func cheapest(best, most Pool, c prices, enough func(Pool) (bool, error)) (Pool, error) {
	if most.Bandwidth == 0 {
		cores, err := least(best.Cores-1, func(cores int) (bool, error) { return enough(Pool{Cores: cores}) })
		return Pool{Cores: cores}, err
	}
	low, high := 1, under(c.of(best), c.core, most.Cores)
	for {
		stride := max((high-low+coarse)/coarse, 1)
		var counts []int
		for cores := low; cores <= high; cores += stride {
			counts = append(counts, cores)
		}
		// Near ones first: they are likeliest to lower the budget for the others.
		distance := func(cores int) int { return max(cores-best.Cores, best.Cores-cores) }
		slices.SortStableFunc(counts, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
		for _, cores := range counts {
			limit := under(c.of(best)-c.of(Pool{Cores: cores}), c.unit, most.Bandwidth)
			units, err := least(limit, func(units int) (bool, error) { return enough(Pool{cores, units}) })
			if err != nil {
				return best, err
			}
			if units <= limit {
				best = Pool{cores, units}
			}
		}
		if stride <= grain(2*best.Cores) {
			return best, nil
		}
		reach := min(4*stride, (high-low)/4)
		low, high = max(best.Cores-reach, 1), min(best.Cores+reach, most.Cores)
	}
}

// least is the least n from 1 to limit that is enough, to a grain, or limit+1. It goes
// down in doubling steps and then bisects, as the answer is mostly near the limit.
func least(limit int, enough func(int) (bool, error)) (int, error) {
	bad, good := 0, limit+1
	for step := grain(limit); good-bad > grain(good); step = min(2*step, limit) {
		n := max(good-step, (bad+good)/2)
		ok, err := enough(n)
		switch {
		case err != nil:
			return 0, err
		case ok:
			good = n
		default:
			bad = n
		}
	}
	return good, nil
}

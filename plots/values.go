package plots

import (
	"math"
	"slices"
)

// each is f of every item.
func each[T, U any](items []T, f func(T) U) []U {
	made := make([]U, len(items))
	for i, item := range items {
		made[i] = f(item)
	}
	return made
}

// groupBy has a group for each key, in the order of their first items.
func groupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	for _, item := range items {
		i := slices.IndexFunc(groups, func(group []T) bool { return key(group[0]) == key(item) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

func allWhole(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return finite(v) && v != math.Trunc(v) })
}

// upTo is the finite values that do not exceed the ceiling.
func upTo(ceiling float64, values []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !finite(v) || v > ceiling })
}

// positive is the values that can set the ends of a logarithmic axis.
func positive(values []float64) []float64 {
	return slices.DeleteFunc(upTo(huge, values), func(v float64) bool { return v < 1/huge })
}

// median is the lower median of the finite values, or NaN without any.
func median(values []float64) float64 {
	sorted := upTo(huge, values)
	if len(sorted) == 0 {
		return math.NaN()
	}
	slices.Sort(sorted)
	return sorted[(len(sorted)-1)/2]
}

// contenders is the greatest value that is at most ratio times the least
// positive one. Whatever lies far above it is out of the race.
func contenders(ratio float64, values []float64) float64 {
	values = positive(values)
	if len(values) == 0 {
		return huge
	}
	return slices.Max(upTo(ratio*slices.Min(values), values))
}

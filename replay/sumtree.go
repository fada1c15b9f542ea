package replay

import "math/bits"

// sumTree finds a leaf in proportion to its value. Node i has the children 2i
// and 2i+1, and is always their sum computed afresh, so errors never add up and
// the tree is a function of its leaves.
type sumTree struct {
	nodes  []float64
	leaves int // a power of two; those past the capacity stay 0
}

func newSumTree(capacity int) *sumTree {
	leaves := 1 << bits.Len(uint(capacity-1))
	return &sumTree{make([]float64, 2*leaves), leaves}
}

func (t *sumTree) total() float64       { return t.nodes[1] }
func (t *sumTree) get(leaf int) float64 { return t.nodes[t.leaves+leaf] }

func (t *sumTree) set(leaf int, value float64) {
	i := t.leaves + leaf
	t.nodes[i] = value
	for ; i > 1; i /= 2 {
		value += t.nodes[i^1]
		t.nodes[i/2] = value
	}
}

// find sets leaves[k] to the leaf in which the running sum passes sums[k], and
// uses up sums. It never gives a leaf of value 0 while the total is above 0.
// All searches go down one level together, so that their cache misses overlap.
func (t *sumTree) find(sums []float64, leaves []int) {
	sums = sums[:len(leaves)]
	for k := range leaves {
		leaves[k] = 1
	}
	for width := 1; width < t.leaves; width *= 2 {
		for k, i := range leaves {
			children := (*[2]float64)(t.nodes[2*i:])
			// As a number, not a branch, which would be a coin toss to predict.
			right := oneIf(sums[k] >= children[0]) & oneIf(children[1] > 0)
			sums[k] -= children[0] * float64(right)
			leaves[k] = 2*i + right
		}
	}
	for k := range leaves {
		leaves[k] -= t.leaves
	}
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

package replay

// fan is the number of a node's children: one cache line of them.
const fan = 8

// sumTree finds a leaf in proportion to its value. A node is always the sum of its
// children computed afresh, so errors never add up and the tree is a function of
// its leaves.
type sumTree struct {
	// levels go from the leaves up to the root's children. Value i of a level is the
	// sum of group i of the level below. Leaves past the capacity stay 0.
	levels  [][][fan]float64
	root    float64
	fetched float64 // keeps the compiler from dropping the early reads of find
}

func newSumTree(capacity int) *sumTree {
	t := new(sumTree)
	for n := capacity; n > 1 || t.levels == nil; {
		n = (n + fan - 1) / fan
		t.levels = append(t.levels, scattered[[fan]float64](n))
	}
	return t
}

func (t *sumTree) total() float64       { return t.root }
func (t *sumTree) get(leaf int) float64 { return t.levels[0][uint(leaf)/fan][uint(leaf)%fan] }

func (t *sumTree) set(leaf int, value float64) {
	i := uint(leaf)
	for _, level := range t.levels {
		g := &level[i/fan]
		g[i%fan] = value
		value = ((g[0] + g[1]) + (g[2] + g[3])) + ((g[4] + g[5]) + (g[6] + g[7]))
		i /= fan
	}
	t.root = value
}

// find sets leaves[k] to the leaf in which the running sum passes sums[k], and
// uses up sums. It never gives a leaf of value 0 while the total is above 0.
// All searches go down one level together, so that their cache misses overlap.
func (t *sumTree) find(sums []float64, leaves []int) {
	sums = sums[:len(leaves)]
	clear(leaves)
	for l := len(t.levels) - 1; l >= 0; l-- {
		level := t.levels[l]
		var first float64 // a short loop has many more reads under way at once
		for _, i := range leaves {
			first += level[i][0]
		}
		t.fetched = first
		for k, i := range leaves {
			g, u := &level[i], sums[k]
			s1 := g[0]
			s2 := s1 + g[1]
			s3 := s2 + g[2]
			s4 := s3 + g[3]
			s5 := s4 + g[4]
			s6 := s5 + g[5]
			s7 := s6 + g[6]
			// Counted, since branches here would be coin tosses to predict.
			child := oneIf(u >= s1) + oneIf(u >= s2) + oneIf(u >= s3) + oneIf(u >= s4) + oneIf(u >= s5) + oneIf(u >= s6) + oneIf(u >= s7)
			for g[child] == 0 && child > 0 { // rounding went past the last
				child--
			}
			sums[k], leaves[k] = u-[fan]float64{0, s1, s2, s3, s4, s5, s6, s7}[child], i*fan+child
		}
	}
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

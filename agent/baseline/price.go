package baseline

import (
	"fmt"
	"math"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/simd"
)

// prices is the rule of both price policies when deciding at the head. With T and H a grant's cost and
// hold time, c and b its size, w the wait until it is free and q the number of
// users behind the head, it takes the grant with the least
//
//	T + H·(P₁c + P₂b) + k·w·(1+q),  where Pᵢ = pᵢ · exp(−uᵢ · free share of resource i) · (1 + vᵢq)
//
// For static-price u, v and k are 0.
type prices struct {
	P, U, V [2]float64
	K       float64
}

// priceTables is a scenario laid out for the rule, which tuning applies some hundred
// million times. It lists the useful grants only: at prices that are not
// negative, no other can be the cheapest.
type priceTables struct {
	pool     env.Pool
	unit     float64 // of time, which keeps the rows within float32
	profiles []*env.Profile
	rows     [][]float32 // by profile
}

func newPriceTables(sc *env.Scenario) *priceTables {
	m := &priceTables{pool: sc.Pool(), unit: sc.Scale().Time, profiles: sc.Profiles()}
	for _, p := range m.profiles {
		m.rows = append(m.rows, m.layOut(p))
	}
	return m
}

// layOut gives three rows, of T, Hc and Hb, padded for the SIMD kernels.
func (m *priceTables) layOut(p *env.Profile) []float32 {
	n := (len(p.Useful) + 15) / 16 * 16
	rows := simd.Aligned(3 * n)
	for j := range n {
		rows[j] = math.MaxFloat32
	}
	for j, c := range p.Useful {
		hold := c.HoldTime / m.unit
		rows[j], rows[n+j], rows[2*n+j] = float32(c.Cost/m.unit), float32(hold*float64(c.Cores)), float32(hold*float64(c.Bandwidth))
	}
	return rows
}

func (m *priceTables) rowsOf(p *env.Profile) []float32 {
	if p.Index >= 0 && p.Index < len(m.profiles) && m.profiles[p.Index].Table == p.Table {
		return m.rows[p.Index]
	}
	return m.layOut(p)
}

type pricePolicy struct {
	prices
	point
	*priceTables
	byFree           [2][]float64 // pᵢ · exp(−uᵢ · free share), by the free amount
	cores, bandwidth []float64    // the waits
	values           []float32
}

func (p prices) on(m *priceTables) *pricePolicy {
	policy := pricePolicy{prices: p, priceTables: m}
	for i, size := range [2]int{m.pool.Cores, m.pool.Bandwidth} {
		policy.byFree[i] = make([]float64, size+1)
		for free := range policy.byFree[i] {
			policy.byFree[i][free] = p.P[i] * math.Exp(-p.U[i]*float64(free)/float64(size))
		}
	}
	return policy.withScratch()
}

func (p pricePolicy) withScratch() *pricePolicy {
	p.cores, p.bandwidth = make([]float64, p.pool.MaxCores), make([]float64, p.pool.MaxBandwidth)
	p.values = simd.Aligned(p.pool.Actions() + 15)
	return &p
}

func (p *pricePolicy) Fork(env.Seed) env.Policy { return p.withScratch() }

// String gives the tuned numbers.
func (p *pricePolicy) String() string {
	if p.U == [2]float64{} && p.V == [2]float64{} && p.K == 0 {
		return fmt.Sprintf("p %.3g, %.3g", p.P[0], p.P[1])
	}
	return fmt.Sprintf("p %.3g, %.3g; u %.3g, %.3g; v %.3g, %.3g; k %.3g", p.P[0], p.P[1], p.U[0], p.U[1], p.V[0], p.V[1], p.K)
}

func (p *pricePolicy) Decide(s *env.State) env.Option {
	free, q, profile := s.Site(0).Free(), float64(s.Behind()), s.Head().Profile
	perCore := p.byFree[0][min(free.Cores, p.pool.Cores)] * (1 + p.V[0]*q)
	perUnit := p.byFree[1][min(free.Bandwidth, p.pool.Bandwidth)] * (1 + p.V[1]*q)
	rows, useful := p.rowsOf(profile), profile.Useful
	values := p.values[:len(rows)/3]
	simd.Combine(values, []float32{-1, -float32(perCore), -float32(perUnit)}, rows)
	best := useful[min(simd.ArgMax(values), len(useful)-1)].Grant
	if p.K == 0 || best.Cores <= free.Cores && best.Bandwidth <= free.Bandwidth {
		return env.Option{Grant: best} // waiting only makes the others dearer
	}
	s.Site(0).Waits(p.cores, p.bandwidth)
	perWait := p.K * (1 + q) / p.unit
	for j := range useful {
		values[j] -= float32(perWait * max(p.cores[useful[j].Cores-1], p.bandwidth[useful[j].Bandwidth-1]))
	}
	return env.Option{Grant: useful[min(simd.ArgMax(values), len(useful)-1)].Grant}
}

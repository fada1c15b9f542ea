package baseline

import (
	"fmt"
	"math"

	"github.com/allot-rl/allot/env"
)

// bookingPrices is the rule of both price policies when deciding on arrival. With H an
// option's hold time and c and b its grant, it takes the option with the least
//
//	cost + k·wait + H·(P₁c + P₂b),  where at each site
//	Pᵢ = pᵢ · exp(−uᵢ · free share of resource i over the next h) · (1 + vᵢ · all its booked time / the pool)
//
// For static-price u and v are 0, and for greedy all are.
type bookingPrices struct {
	P, U, V [2]float64
	K, H    float64
}

// bookingRule plays those prices. It has no memory, so it needs no forks.
type bookingRule struct {
	bookingPrices
	point
}

func (r *bookingRule) Decide(s *env.State) env.Option {
	prices := make([]env.Price, 0, 16) // on the stack
	for site := range s.Sites() {
		prices = append(prices, r.at(s.Site(site)))
	}
	local := env.Option{Cost: math.Inf(1)}
	if s.MayRunLocally() {
		local = s.Local()
	}
	best, least := s.Cheapest(prices, r.K, local.Cost)
	if local.Local() && least == local.Cost {
		return local
	}
	return best
}

// at gives P₁ and P₂.
func (p *bookingPrices) at(site env.SiteState) env.Price {
	if p.H == 0 {
		return env.Price{Core: p.P[0], Unit: p.P[1]}
	}
	var booked [2]env.Use
	site.Booked([]float64{p.H, math.Inf(1)}, booked[:])
	price := func(i, size int, soon, later float64) float64 {
		free := 1 - soon/(p.H*float64(size))
		return p.P[i] * math.Exp(-p.U[i]*free) * (1 + p.V[i]*(soon+later)/float64(size))
	}
	size := site.Size()
	return env.Price{
		Core: price(0, size.Cores, booked[0].Cores, booked[1].Cores),
		Unit: price(1, size.Bandwidth, booked[0].Bandwidth, booked[1].Bandwidth),
	}
}

// String gives the tuned numbers.
func (p bookingPrices) String() string {
	switch {
	case p == bookingPrices{}:
		return greedy
	case p.H == 0:
		return fmt.Sprintf("p %.3g, %.3g; k %.3g", p.P[0], p.P[1], p.K)
	}
	return fmt.Sprintf("p %.3g, %.3g; u %.3g, %.3g; v %.3g, %.3g; k %.3g; h %.3g", p.P[0], p.P[1], p.U[0], p.U[1], p.V[0], p.V[1], p.K, p.H)
}

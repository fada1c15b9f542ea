package agent

import (
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/simd"
)

const (
	holdFeatures = 12
	outWait      = holdFeatures
	outValue     = outWait + 2
	priceOutputs = outValue + 2
)

var (
	prior  = float32(K("prior", 0.1))
	gain   = float32(K("gain", 0.2))
	vgain  = float32(K("vgain", 2))
	qp     = float32(K("qp", 20))
	wgain  = float32(K("wgain", 0.5))
	wgain2 = float32(K("wgain2", 0.5))
	w2     = float32(K("w2", 1))
	vq     = float32(K("vq", 1))
	es     = float32(K("es", 0))
)

type priceMenu struct {
	rows             []float32
	features         [][holdFeatures + 1]float32
	cores, bandwidth []int32
}

var f1, f2, f3, f4, f5 = K("f1", 1), K("f2", 1), K("f3", 1), K("f4", 1), K("f5", 0)

func (b *board) features(g env.Grant, h float64) (f [holdFeatures + 1]float32) {
	cores, bandwidth := b.shares(g)
	u := b.scale.Hold
	for r, share := range [2]float64{cores / b.scale.Gap, bandwidth / b.scale.Gap} {
		size := [2]float64{float64(g.Cores) / float64(b.pool.MaxCores), float64(g.Bandwidth) / float64(b.pool.MaxBandwidth)}[r]
		f[r] = float32(share * h)
		f[2+r] = float32(f1 * share * min(h, 0.15*u))
		f[4+r] = float32(f2 * share * min(h, 0.5*u))
		f[6+r] = float32(f3 * share * min(h, 1.5*u))
		f[8+r] = float32(f4 * share * size * min(h, 0.5*u))
		f[10+r] = float32(f5 * share * size * h)
	}
	return f
}

func (b *board) newPriceMenu(m *menu) priceMenu {
	n := (len(m.actions) + 15) / 16 * 16
	pm := priceMenu{rows: make([]float32, (holdFeatures+1)*n), features: make([][holdFeatures + 1]float32, b.pool.Actions())}
	for a := range pm.features {
		cell := m.profile.Table.Cells[a]
		pm.features[a] = b.features(b.pool.Grant(a), cell.HoldTime)
		pm.features[a][holdFeatures] = float32(cell.Cost/b.scale.Time) - m.typical
	}
	for j := range n {
		if j >= len(m.actions) {
			pm.rows[holdFeatures*n+j] = 1e30
			continue
		}
		for k, f := range pm.features[m.actions[j]] {
			pm.rows[k*n+j] = f
		}
		g := b.pool.Grant(int(m.actions[j]))
		pm.cores, pm.bandwidth = append(pm.cores, int32(g.Cores-1)), append(pm.bandwidth, int32(b.pool.MaxCores+g.Bandwidth-1))
	}
	return pm
}

type priceView struct {
	board
	rate  float32
	waits []float64
	q     []float32
}

func newPriceView(b board) *priceView {
	return &priceView{
		board: b, rate: w2 * float32(0.6*b.scale.Time/b.scale.Gap),
		waits: make([]float64, b.pool.MaxCores+b.pool.MaxBandwidth),
		q:     make([]float32, b.pool.Actions()+15),
	}
}

const (
	atGraph = env.PoolInputs
	atQueue = atGraph + 1
	atWaits = atQueue + 1
)

func (v *priceView) fork() view   { return newPriceView(v.board) }
func (v *priceView) inputs() int  { return env.PoolInputs }
func (v *priceView) outputs() int { return priceOutputs }
func (v *priceView) width() int   { return atWaits + len(v.waits) }

func (v *priceView) observe(s *env.State, state []float32) {
	v.sc.ObservePool(s, state)
	v.note(s, state[atGraph:])
	s.Waits(v.waits[:v.pool.MaxCores], v.waits[v.pool.MaxCores:])
	for i, w := range v.waits {
		state[atWaits+i] = float32(w / v.scale.Time)
	}
}

// advantages gives Q without the state's value, padded to a multiple of 16.
func (v *priceView) advantages(state, out []float32) (*menu, []float32) {
	m, behind := v.menu(state[atGraph:]), state[atQueue]
	var coef [holdFeatures + 1]float32
	rise := 1 + behind/qp
	for k, o := range out[:holdFeatures] {
		coef[k] = -rise * gain * o
	}
	coef[0] -= rise * prior
	coef[1] -= rise * prior
	coef[holdFeatures] = -1
	q := v.q[:len(m.prices.rows)/len(coef)]
	simd.Combine(q, coef[:], m.prices.rows)

	if waits := state[atWaits:]; waits[v.pool.MaxCores-1] > 0 || waits[len(v.waits)-1] > 0 {
		linear := (1 + behind) * (1 + wgain*out[outWait])
		square := v.rate / 2 * (1 + wgain2*out[outWait+1])
		for j, c := range m.prices.cores {
			w := max(waits[c], waits[m.prices.bandwidth[j]])
			q[j] -= w * (linear + square*w)
		}
	}
	return m, q
}

func (v *priceView) values(state, out []float32) ([]int32, []float32) {
	m, q := v.advantages(state, out)
	q = q[:len(m.actions)]
	value := vgain * (out[outValue] + vq*out[outValue+1]*state[atQueue]/q0)
	for j := range q {
		q[j] += value
	}
	return m.actions, q
}

func (v *priceView) best(state, out []float32) int {
	m, q := v.advantages(state, out)
	return int(m.actions[min(simd.ArgMax(q), len(m.actions)-1)])
}

func (v *priceView) terms(state []float32, action int, mix []float32) (known, scale float32) {
	behind, g := state[atQueue], v.pool.Grant(action)
	f := &v.menu(state[atGraph:]).prices.features[action]
	w := max(state[atWaits+g.Cores-1], state[atWaits+v.pool.MaxCores+g.Bandwidth-1])
	rise := 1 + behind/qp
	linear, square := w*(1+behind), v.rate/2*w*w
	scale = pressure(behind) + es*(linear+square)
	per := 1 / scale
	for k := range holdFeatures {
		mix[k] = -rise * gain * per * f[k]
	}
	mix[outWait], mix[outWait+1] = -wgain*per*linear, -wgain2*per*square
	mix[outValue], mix[outValue+1] = vgain*per, vgain*vq*per*behind/q0
	return -f[holdFeatures] - rise*prior*(f[0]+f[1]) - linear - square, scale
}

func (v *priceView) stake(state []float32) float32 { return v.menu(state[atGraph:]).stake }

func (v *priceView) prices(state, out []float32) (perCore, perUnit float64) {
	price := func(g env.Grant) float64 {
		f := v.features(g, v.scale.Hold)
		charge := (1 + state[atQueue]/qp) * (prior*(f[0]+f[1]) + gain*dot(f[:holdFeatures], out))
		return float64(charge) * v.scale.Time / v.scale.Hold
	}
	return price(env.Grant{Cores: 1}), price(env.Grant{Bandwidth: 1})
}

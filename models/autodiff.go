package models

import (
	"fmt"
	"math"

	"gorgonia.org/gorgonia"
)

const (
	// minRows keeps gorgonia from taking a matrix of one row for a vector: such a row is run twice.
	minRows = 2
	// maxPrograms bounds the memory of a caller whose number of rows keeps changing.
	maxPrograms = 16
)

// autodiff is the engine that runs on gorgonia.
type autodiff struct {
	spec     Spec
	layout   layout
	weights  []float32
	programs map[purpose]*program
	out      []float32
	failure  error // of a forward pass, which cannot return it
}

// A purpose is what a program is compiled for.
type purpose struct {
	rows, parts int
	learn       bool
	huber       float32
}

// A program is a compiled graph. Its inputs are backed by these slices and by
// the network's weights, so that nothing is bound anew for a run.
type program struct {
	machine                gorgonia.VM
	x, mix, target, weight []float32
	*results
}

// results is where a machine writes. It lies outside program because a machine
// has a finalizer, and would never be freed if it pointed back at its holder.
type results struct {
	out, errs, loss gorgonia.Value
	grads           []gorgonia.Value
}

func newAutodiff(spec Spec, l layout, weights []float32) *autodiff {
	return &autodiff{spec: spec, layout: l, weights: weights, programs: map[purpose]*program{}}
}

// try runs both passes on two sizes, so that a faulty custom network fails in New.
func (a *autodiff) try() error {
	a.forward(ones(a.spec.Inputs), 1)
	const rows = minRows + 1
	b := Batch{Rows: rows, X: ones(rows * a.spec.Inputs), Mix: ones(rows * a.spec.Outputs), Target: ones(rows), Weight: ones(rows), Error: ones(rows)}
	_, err := a.gradient(make([]float32, len(a.weights)), &b, 0)
	return err
}

func (a *autodiff) forward(x []float32, rows int) []float32 {
	out := resize(&a.out, rows*a.spec.Outputs)
	err := a.run(purpose{rows: rows, parts: 1}, &Batch{X: x}, func(p *program) { read(out, p.out) })
	if err != nil {
		a.failure = err
		repeat(out, []float32{float32(math.NaN())})
	}
	return out
}

func (a *autodiff) gradient(grad []float32, b *Batch, huber float32) (float32, error) {
	if a.failure != nil {
		return 0, a.failure
	}
	var loss [1]float32
	err := a.run(purpose{b.Rows, max(b.Parts, 1), true, huber}, b, func(p *program) {
		read(loss[:], p.loss)
		read(b.Error[:b.Rows], p.errs)
		for i, m := range a.layout {
			read(m.in(grad), p.grads[i])
		}
	})
	return loss[0], err
}

// run feeds b to the program for a purpose, runs it and hands it to collect.
func (a *autodiff) run(what purpose, b *Batch, collect func(*program)) (err error) {
	defer blame(a.spec, &err)
	defer catch(&err)
	rows := what.rows
	what.rows = max(rows, minRows)
	p := a.programs[what]
	if p == nil {
		p, err = a.compile(what)
		if err != nil {
			return err
		}
		if len(a.programs) == maxPrograms {
			clear(a.programs)
		}
		a.programs[what] = p
	}
	repeat(p.x, b.X[:rows*what.parts*a.spec.Inputs])
	if what.learn {
		repeat(p.mix, b.Mix[:rows*what.parts*a.spec.Outputs])
		repeat(p.target, b.Target[:rows])
		repeat(p.weight, b.Weight[:rows])
	}
	defer p.machine.Reset()
	if err := p.machine.RunAll(); err != nil {
		return err
	}
	collect(p)
	return nil
}

func (a *autodiff) compile(what purpose) (*program, error) {
	g, rows, passes := gorgonia.NewGraph(), what.rows, what.rows*what.parts
	p := &program{x: make([]float32, passes*a.spec.Inputs), results: &results{}}
	out, params, err := a.network(variable(g, "x", p.x, passes, a.spec.Inputs))
	if err != nil {
		return nil, err
	}
	if !what.learn {
		gorgonia.Read(out, &p.out)
		p.machine = gorgonia.NewTapeMachine(g)
		return p, nil
	}
	p.mix, p.target, p.weight = make([]float32, passes*a.spec.Outputs), make([]float32, rows), make([]float32, rows)
	errs, loss := lossExpression(out, variable(g, "mix", p.mix, passes, a.spec.Outputs),
		variable(g, "target", p.target, rows), variable(g, "weight", p.weight, rows), what.huber)
	gorgonia.Read(errs, &p.errs)
	gorgonia.Read(loss, &p.loss)
	grads, err := gorgonia.Grad(loss, params...)
	if err != nil {
		return nil, fmt.Errorf("no gradient (is every matrix used?): %w", err)
	}
	// Gradients are read as plain nodes: bound as dual values they would add up from run to run.
	p.grads = make([]gorgonia.Value, len(grads))
	for i, grad := range grads {
		gorgonia.Read(grad, &p.grads[i])
	}
	p.machine = gorgonia.NewTapeMachine(g)
	return p, nil
}

// network returns the output for x, and the matrices in the layout's order.
func (a *autodiff) network(x *gorgonia.Node) (out *gorgonia.Node, params gorgonia.Nodes, err error) {
	for _, m := range a.layout {
		params = append(params, variable(x.Graph(), paramPrefix+m.name, m.in(a.weights), m.rows, m.cols))
	}
	if a.spec.Custom == nil {
		return denseExpression(x, params), params, nil
	}
	out, err = customExpression(a.spec, x, func(name string, rows, cols int) *gorgonia.Node {
		i := a.layout.index(name)
		if i < 0 || a.layout[i].rows != rows || a.layout[i].cols != cols {
			panic(fmt.Sprintf("it makes matrix %q of %d×%d in some calls only", name, rows, cols))
		}
		return params[i]
	})
	return out, params, err
}

// repeat fills dst with copies of src.
func repeat(dst, src []float32) {
	for len(dst) > 0 {
		dst = dst[copy(dst, src):]
	}
}

// read fills dst from the start of v.
func read(dst []float32, v gorgonia.Value) {
	if scalar, ok := v.Data().(float32); ok {
		dst[0] = scalar
		return
	}
	copy(dst, v.Data().([]float32)[:len(dst)])
}

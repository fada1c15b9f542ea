package models

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// The expressions here panic through gorgonia.Must; catch turns that, and any
// panic in gorgonia or in a custom network, into an error.
func catch(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("%v", r)
	}
}

// variable returns a node whose value is, and stays, the memory of backing.
func variable(g *gorgonia.ExprGraph, name string, backing []float32, shape ...int) *gorgonia.Node {
	value := tensor.New(tensor.WithShape(shape...), tensor.WithBacking(backing))
	return gorgonia.NewTensor(g, tensor.Float32, len(shape), gorgonia.WithShape(shape...), gorgonia.WithName(name), gorgonia.WithValue(value))
}

func ones(n int) []float32 { return slices.Repeat([]float32{1}, n) }

// denseExpression applies the built-in layers; params alternates weight and bias.
func denseExpression(x *gorgonia.Node, params gorgonia.Nodes) *gorgonia.Node {
	must := gorgonia.Must
	for i := 0; i < len(params); i += 2 {
		if i > 0 {
			x = must(gorgonia.Rectify(x))
		}
		x = must(gorgonia.BroadcastAdd(must(gorgonia.Mul(x, params[i])), params[i+1], nil, []byte{0}))
	}
	return x
}

// customExpression calls the user's Build and checks what it returns.
func customExpression(s Spec, x *gorgonia.Node, param func(string, int, int) *gorgonia.Node) (*gorgonia.Node, error) {
	if s.Custom.Build == nil {
		return nil, errors.New("it has no Build function")
	}
	out, err := s.Custom.Build(x, s.Outputs, param)
	switch rows := x.Shape()[0]; {
	case err != nil:
		return nil, err
	case out == nil:
		return nil, errors.New("its Build returned no node")
	case out.Dims() != 2 || out.Shape()[0] != rows || out.Shape()[1] != s.Outputs:
		return nil, fmt.Errorf("its result for %d rows has shape %v, not (%d, %d)", rows, out.Shape(), rows, s.Outputs)
	}
	return out, nil
}

// customLayout builds a custom network once to learn which matrices it makes.
func customLayout(s Spec) (l layout, err error) {
	defer blame(s, &err)
	defer catch(&err)
	g := gorgonia.NewGraph()
	x := variable(g, "x", make([]float32, minRows*s.Inputs), minRows, s.Inputs)
	_, err = customExpression(s, x, func(name string, rows, cols int) *gorgonia.Node {
		if name == "" || name == "__metadata__" || !utf8.ValidString(name) {
			panic(fmt.Sprintf("a matrix cannot be named %q", name))
		}
		if i := l.index(name); i < 0 {
			if err := l.add(name, rows, cols); err != nil {
				panic(err)
			}
		} else if l[i].rows != rows || l[i].cols != cols {
			panic(fmt.Sprintf("matrix %q is both %d×%d and %d×%d", name, l[i].rows, l[i].cols, rows, cols))
		}
		return variable(g, paramPrefix+name, make([]float32, rows*cols), rows, cols)
	})
	if err == nil && len(l) == 0 {
		err = errors.New("it has nothing to train: make its matrices with param")
	}
	return l, err
}

// paramPrefix keeps matrices apart from the other inputs: gorgonia merges nodes of one name and shape.
const paramPrefix = "param "

// blame says in *err whose fault it is.
func blame(s Spec, err *error) {
	switch {
	case *err == nil:
	case s.Custom != nil:
		*err = fmt.Errorf("custom network %q: %w", s.Custom.Name, *err)
	default:
		*err = fmt.Errorf("gorgonia: %w", *err)
	}
}

// lossExpression returns the errors and the loss that Learn describes.
func lossExpression(out, mix, target, weight *gorgonia.Node, huber float32) (errs, loss *gorgonia.Node) {
	must := gorgonia.Must
	times := func(a, b *gorgonia.Node) *gorgonia.Node { return must(gorgonia.HadamardProd(a, b)) }
	terms, rows := times(out, mix), target.Shape()[0]
	width := terms.Shape().TotalSize() / rows
	if terms.Shape()[0] != rows { // a row's parts lie one after another
		terms = must(gorgonia.Reshape(terms, []int{rows, width}))
	}
	predictions := must(gorgonia.Mul(terms, variable(out.Graph(), "row sum", ones(width), width)))
	errs = must(gorgonia.Sub(predictions, target))
	clipped, other := errs, errs
	if huber > 0 {
		// With c the error clipped to ±h, the loss is c·(2e − c).
		h, minusH := gorgonia.NewConstant(huber), gorgonia.NewConstant(-huber)
		above, below := must(gorgonia.Gt(errs, h, true)), must(gorgonia.Lt(errs, minusH, true))
		within := must(gorgonia.Lte(must(gorgonia.Abs(errs)), h, true))
		clipped = must(gorgonia.Add(times(within, errs), times(must(gorgonia.Sub(above, below)), h)))
		other = must(gorgonia.Sub(times(errs, gorgonia.NewConstant(float32(2))), clipped))
	}
	return errs, must(gorgonia.Mean(times(times(weight, clipped), other)))
}

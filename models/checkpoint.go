package models

import (
	"errors"
	"fmt"
	"maps"
)

// Checkpoint is a network's description and weights, with facts of the caller's own.
type Checkpoint struct {
	Spec    Spec      // of Custom only the name is stored
	Weights []float32 // in the order of Network.Weights
	Meta    map[string]string

	custom layout // a custom network's matrices, which Spec does not give
}

// Checkpoint returns a copy of the network's present state, and of meta.
func (n *Network) Checkpoint(meta map[string]string) *Checkpoint {
	c := &Checkpoint{Spec: n.Spec(), Weights: n.Weights(), Meta: maps.Clone(meta)}
	if n.spec.Custom != nil {
		c.custom = n.layout
	}
	return c
}

// Network returns the stored network on an engine, whichever one trained it.
// custom is nil for a built-in network, and otherwise the one that was saved.
func (c *Checkpoint) Network(engine string, custom *Custom) (*Network, error) {
	switch saved := c.Spec.Custom; {
	case saved != nil && custom == nil:
		return nil, fmt.Errorf("the checkpoint holds the custom network %q, which only a Go program that defines it can load", saved.Name)
	case saved == nil && custom != nil:
		return nil, fmt.Errorf("the checkpoint holds a built-in network, not the custom network %q", custom.Name)
	case saved != nil && saved.Name != custom.Name:
		return nil, fmt.Errorf("the checkpoint holds the custom network %q, not %q", saved.Name, custom.Name)
	}
	saved, err := c.layout()
	if err != nil {
		return nil, err
	}
	spec := c.Spec
	spec.Custom = custom
	n, err := New(spec, engine, 0)
	if err != nil {
		return nil, err
	}
	if len(n.layout) != len(saved) {
		return nil, fmt.Errorf("the network has changed: it makes %d matrices, but the checkpoint holds %d", len(n.layout), len(saved))
	}
	for _, m := range n.layout {
		i := saved.index(m.name)
		if i < 0 || saved[i].rows != m.rows || saved[i].cols != m.cols {
			return nil, fmt.Errorf("the network has changed: the checkpoint holds no matrix %q of %d×%d", m.name, m.rows, m.cols)
		}
		copy(m.in(n.weights), saved[i].in(c.Weights))
	}
	return n, nil
}

// layout returns the matrices, once it has checked that spec and weights agree.
func (c *Checkpoint) layout() (l layout, err error) {
	if err := c.Spec.check(); err != nil {
		return nil, err
	}
	l = c.custom
	if c.Spec.Custom == nil {
		l, err = denseLayout(c.Spec)
	} else if l == nil {
		err = errors.New("a custom network's checkpoint must come from Network.Checkpoint or Decode")
	}
	if err != nil {
		return nil, err
	}
	return l, checkWeights(c.Weights, l)
}

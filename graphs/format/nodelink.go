package format

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/datafile"
)

var (
	// In networkx, size is often that of a drawn node.
	nodeLinkVague = []string{"cost", "weight", "size"}
	nodeLinkWork  = quantity{sure: workNames, vague: nodeLinkVague, own: true}
	nodeLinkData  = quantity{sure: dataNames, vague: nodeLinkVague, own: true}
)

// jsonText is a string's text, or else JSON, like the id [0,1] of a tuple.
type jsonText string

func (t *jsonText) UnmarshalJSON(value []byte) error {
	if (*datafile.Scalar)(t).UnmarshalJSON(value) == nil {
		return nil
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, value)
	*t = jsonText(compact.String())
	return err
}

// jsonAttributes are the keys of an object.
type jsonAttributes struct{ attributes }

func (as *jsonAttributes) UnmarshalJSON(object []byte) error {
	var values map[string]jsonText
	err := datafile.StrictJSON(object, &values)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		as.attributes = append(as.attributes, attribute{key, string(values[key])})
	}
	return cmp.Or(err, checkAttributes(len(values)))
}

// nodeLink is what networkx's node_link_data writes.
type nodeLink struct {
	Directed               bool
	Multigraph             *bool // networkx takes it for true if it is left out
	Graph                  json.RawMessage
	Nodes, Edges, Links    []jsonAttributes // older versions say links
	Name, Weight, Deadline jsonText         // where native JSON has them
}

func readNodeLink(text []byte, src *source) ([]*graphs.Graph, error) {
	var doc nodeLink
	if err := datafile.DecodeJSON(text, &doc); err != nil {
		return nil, err
	}
	switch {
	case doc.Nodes == nil && bytes.HasPrefix(doc.Graph, []byte("{")):
		return readJSON(doc.Graph, src)
	case doc.Nodes == nil:
		return nil, errOtherJSON
	case !doc.Directed:
		return nil, &notReadError{"undirected node-link JSON", `tasks need a DiGraph, which has "directed": true`}
	case doc.Edges != nil && doc.Links != nil:
		return nil, errors.New(`the graph has both "edges" and "links"; keep one`)
	}
	src.format, src.units = "node-link JSON", unstatedUnits
	g := newAttributed(src)
	for i, node := range doc.Nodes {
		id := cmp.Or(node.get("id"), node.get("name"))
		if id == "" && !slices.ContainsFunc(node.attributes, mayBeID) {
			id = strconv.Itoa(i)
		}
		if err := g.addNode(id, node.attributes); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(doc.describe(&g.Graph), doc.addEdges(g)); err != nil {
		return nil, err
	}
	return g.build(nodeLinkWork, nodeLinkData, nil)
}

// mayBeID tells a node that has no id from one whose id may stand under a key of the user's.
func mayBeID(a attribute) bool {
	return isCount(a.value) && !slices.Contains(slices.Concat(workNames, nodeLinkVague, otherNames), fold(a.name))
}

// describe takes the graph's own attributes, which early networkx wrote as an array of pairs.
func (doc *nodeLink) describe(g *graphs.Graph) error {
	var as jsonAttributes
	var pairs [][2]jsonText
	if json.Unmarshal(doc.Graph, &pairs) == nil {
		for _, pair := range pairs {
			as.attributes = append(as.attributes, attribute{string(pair[0]), string(pair[1])})
		}
	} else if err := as.UnmarshalJSON(doc.Graph); err != nil && bytes.HasPrefix(doc.Graph, []byte("{")) {
		return err
	}
	stated := cmp.Or(as.get("weight"), string(doc.Weight))
	weight, weightErr := number("weight", stated)
	deadline, deadlineErr := number("deadline", cmp.Or(as.get("deadline"), string(doc.Deadline)))
	if weightErr == nil && weight == 0 && stated != "" {
		weightErr = errors.New("the graph's weight is 0, but must be above 0")
	}
	g.Name, g.Weight, g.Deadline = cmp.Or(as.get("name"), string(doc.Name)), weight, deadline
	return cmp.Or(weightErr, deadlineErr)
}

func (doc *nodeLink) addEdges(g *attributed) error {
	edges := slices.Concat(doc.Edges, doc.Links)
	ids := doc.idsByPosition(g, edges)
	for i, edge := range edges {
		parent, child := edge.get("source"), edge.get("target")
		if parent == "" || child == "" {
			return fmt.Errorf(`edge %d of %d needs both "source" and "target"`, i+1, len(edges))
		}
		key := cmp.Or(edge.get("key"), "edge "+strconv.Itoa(i))
		if doc.Multigraph != nil && !*doc.Multigraph {
			key = soleKey
		}
		if err := g.linkArrow(cmp.Or(ids[parent], parent), cmp.Or(ids[child], child), key, edge.attributes); err != nil {
			return err
		}
	}
	return nil
}

// idsByPosition is nil unless the edges give nodes by their position in the list, as
// they do for nodes without an id, and as the links of networkx 1 did. Its early versions
// show it by a "graph" that is an array, and the later ones only by ends that are no ids.
func (doc *nodeLink) idsByPosition(g *attributed, edges []jsonAttributes) map[string]string {
	ids := make(map[string]string, len(g.Tasks))
	for i, t := range g.Tasks {
		ids[strconv.Itoa(i)] = t.ID
	}
	byPosition := bytes.HasPrefix(doc.Graph, []byte("["))
	for _, edge := range edges {
		for _, end := range []string{edge.get("source"), edge.get("target")} {
			if ids[end] == "" {
				return nil
			}
			_, isID := g.tasks[end]
			byPosition = byPosition || !isID
		}
	}
	if !byPosition || doc.Links == nil && anyHas(g.nodes, named("id")) {
		return nil
	}
	return ids
}

package format

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// attributes are those of a node or an edge, with names as they are written. A list
// never changes once it is made, so many nodes can share one.
type attributes []attribute

type attribute struct{ name, value string }

// fold frees a name of its letter case. Only Weight keeps a capital: it is an amount in
// task graphs, while weight may steer Graphviz's layout.
func fold(name string) string {
	if name != "weight" && strings.EqualFold(name, "weight") {
		return "Weight"
	}
	return strings.ToLower(name)
}

// get takes a name in any letter case, and gives "" for an attribute that is not there.
func (as attributes) get(name string) string {
	for _, a := range as {
		if strings.EqualFold(a.name, name) {
			return a.value
		}
	}
	return ""
}

// with gives as, overridden by newer.
func (as attributes) with(newer ...attribute) attributes {
	if len(newer) == 0 {
		return as
	}
	merged := slices.Clone(as)
	for _, n := range newer {
		merged = append(slices.DeleteFunc(merged, func(a attribute) bool { return a.name == n.name }), n)
	}
	return merged
}

func named(names ...string) func(attribute) bool {
	return func(a attribute) bool { return a.value != "" && slices.Contains(names, fold(a.name)) }
}

func anyHas(list []attributes, match func(attribute) bool) bool {
	return slices.ContainsFunc(list, func(as attributes) bool { return slices.ContainsFunc(as, match) })
}

// numeric matches a number, and also one with a unit, in brackets, or after a name, as in kB=3 and {"kB":3}.
var numeric = regexp.MustCompile(`^[\s\[(+.-]*\d|[^\d][=:]\s*\d`)

// The names that people give to a task's work and an edge's data.
var (
	workNames = strings.Fields(`work runtime run_time wcet execution_time exec_time exectime exe_time task_time
		duration flops cycles comp comp_cost computation computation_cost Weight`)
	dataNames = strings.Fields(`data data_size datasize bytes transfer_size message_size volume quantity
		comm comm_cost communication communication_cost comm_time communication_time Weight`)
	// otherNames hold numbers that are neither: they draw, name, place or schedule.
	otherNames = strings.Fields(`arrowsize color constraint distortion fillcolor fixedsize fontcolor fontsize group head_lp height
		labelangle labeldistance labelfontsize len lp margin minlen orientation penwidth peripheries pos rects sides skew tail_lp width xlp
		headport tailport samehead sametail tooltip url href
		x y z id name key source target index type version valid level layer rank pin input output p processor core host priority period deadline`)
)

// quantity says which attribute holds the work, or the data.
type quantity struct {
	noun   string   // "work" or "data"
	chosen string   // by the user
	sure   []string // names that leave no doubt
	vague  []string // of these the first that is used counts, if no sure one is
	own    bool     // the noun as a name outranks all others, as in the native format

	match          func(attribute) bool // these three are set by among
	found, guessed bool
}

// among settles the names for one graph's nodes, or for its edges.
func (q quantity) among(list []attributes) quantity {
	sure, own := named(q.sure...), named(q.noun)
	lacksOwn := func(as attributes) bool { return slices.ContainsFunc(as, sure) && !slices.ContainsFunc(as, own) }
	switch {
	case q.chosen != "":
		q.match = func(a attribute) bool { return a.name == q.chosen && a.value != "" }
	case !anyHas(list, sure):
		q.match, q.guessed = sure, true
		for _, name := range q.vague {
			q.match = func(a attribute) bool { return named(name)(a) && (name != "label" || numeric.MatchString(a.value)) }
			if anyHas(list, q.match) {
				break
			}
		}
	case q.own && !slices.ContainsFunc(list, lacksOwn):
		q.match = own
	default:
		q.match = sure
	}
	q.found = anyHas(list, q.match)
	return q
}

// amount gives a node's or an edge's amount, or NaN. An unknown number that may be the
// amount is an error, unless the amount is optional. The owner is for messages.
func (q quantity) amount(as attributes, optional bool, src *source, owner string) (float64, error) {
	amount, name := math.NaN(), ""
	var notNumber error
	for _, a := range as {
		if !q.match(a) {
			continue
		}
		switch x, err := number(a.name, a.value); {
		case err != nil:
			notNumber = err
		case name != "" && x != amount:
			return 0, fmt.Errorf("either of %.40q and %.40q may be its %s; %s", name, a.name, q.noun, q.advice())
		default:
			amount, name = x, a.name
		}
	}
	settled := q.chosen == "none" || q.chosen != "" && q.found
	switch {
	case name == "" && notNumber != nil:
		return 0, fmt.Errorf("%w; %s", notNumber, q.advice())
	case settled, name != "" && !q.guessed, name == "" && optional:
		return amount, nil
	}
	var others []string
	for _, a := range as {
		if numeric.MatchString(a.value) && a.value != as.get(name) && !slices.Contains(otherNames, fold(a.name)) {
			others = append(others, strconv.Quote(a.name))
		}
	}
	if others != nil && name == "" {
		return 0, fmt.Errorf("its %s is not found, but it has numbers under %.200s; %s", q.noun, strings.Join(others, ", "), q.advice())
	} else if others != nil {
		src.doubt(fmt.Sprintf("%s that may be under %q or under another attribute", q.noun, fold(name)), owner, q.advice())
	}
	return amount, nil
}

func (q quantity) advice() string {
	return fmt.Sprintf("set %s_attribute to the name that holds the %[1]s, or to none", q.noun)
}

package server

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/check"
	"github.com/allot-rl/allot/internal/datafile"
)

// jobRequest asks for a graph of the library by name, or brings its own.
type jobRequest struct {
	name   string
	graph  *graphs.Graph
	source json.RawMessage // graph, as allot writes it
	client client
}

// client is what a request says of its user. All of it may be left out.
type client struct {
	DeviceSpeed  *float64           `json:"device_speed,omitempty"`
	LinkFactors  map[string]float64 `json:"link_factors,omitempty"` // by site
	Deadline     *float64           `json:"deadline,omitempty"`
	ConfirmReady bool               `json:"confirm_ready,omitempty"`
}

func (c client) deadline() float64 {
	if c.Deadline == nil {
		return 0
	}
	return *c.Deadline
}

func (c client) validate() (err error) {
	if c.DeviceSpeed != nil {
		err = check.Positive("device_speed", *c.DeviceSpeed)
	}
	if c.Deadline != nil {
		err = cmp.Or(err, check.Positive("deadline", *c.Deadline))
	}
	for site, factor := range c.LinkFactors {
		err = cmp.Or(err, check.Positive(fmt.Sprintf("the link factor to %.80q", site), factor))
	}
	return err
}

// digest is the same for requests that differ only in how their JSON is spelled.
func (r jobRequest) digest() string {
	text := append([]byte(r.name+"\x00"), r.source...)
	// A request that says nothing of its client has the digest that format 1 keeps.
	if client, _ := json.Marshal(r.client); string(client) != "{}" {
		text = append(text, client...)
	}
	return fmt.Sprintf("%.16x", sha256.Sum256(text))
}

func badRequest(format string, args ...any) error {
	return refuse(http.StatusBadRequest, "bad_request", format, args...)
}

func readBody(r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBodyBytes+1))
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, refuse(http.StatusRequestTimeout, "too_slow", "the request took more than %v to arrive", readTime)
	case err != nil:
		return nil, badRequest("reading the body: %v", err)
	case len(body) > maxBodyBytes:
		return nil, refuse(http.StatusRequestEntityTooLarge, "body_too_large", "the body has more than %d bytes", maxBodyBytes)
	}
	return body, nil
}

func readJobRequest(r *http.Request) (asked jobRequest, err error) {
	const want = `send {"graph": NAME} or {"graph": {"tasks": [...], "edges": [...]}}`
	body, err := readBody(r)
	if err != nil {
		return jobRequest{}, err
	} else if len(bytes.TrimSpace(body)) == 0 {
		return jobRequest{}, badRequest("the body is empty; %s", want)
	}
	var keys map[string]json.RawMessage
	if err := datafile.DecodeJSON(body, &keys); err != nil {
		return jobRequest{}, badRequest("%v; %s", err, want)
	}
	if keys["graph"] == nil && keys["tasks"] != nil {
		return inlineRequest(body) // a graph file as it stands
	}
	var in struct {
		Graph        json.RawMessage    `json:"graph"`
		DeviceSpeed  *float64           `json:"device_speed"`
		LinkFactors  map[string]float64 `json:"link_factors"`
		Deadline     *float64           `json:"deadline"`
		ConfirmReady bool               `json:"confirm_ready"`
	}
	if err := datafile.StrictJSON(body, &in); err != nil {
		return jobRequest{}, badRequest("%v; %s", err, want)
	}
	user := client{in.DeviceSpeed, in.LinkFactors, in.Deadline, in.ConfirmReady}
	if err := user.validate(); err != nil {
		return jobRequest{}, badRequest("%v", err)
	}
	if bytes.HasPrefix(in.Graph, []byte("{")) {
		asked, err = inlineRequest(in.Graph)
	} else if json.Unmarshal(in.Graph, &asked.name) != nil || asked.name == "" {
		err = badRequest(`"graph" must be a name or a graph; %s`, want)
	}
	asked.client = user
	return asked, err
}

// readReady returns in how many seconds the client will be ready.
func readReady(r *http.Request) (float64, error) {
	body, err := readBody(r)
	if err != nil || len(bytes.TrimSpace(body)) == 0 {
		return 0, err
	}
	var ready struct {
		In float64 `json:"in"`
	}
	if err := cmp.Or(datafile.StrictJSON(body, &ready), check.Between(`"in"`, ready.In, 0, maxRunTime)); err != nil {
		return 0, badRequest(`%v; send {"in": SECONDS}, or nothing for now`, err)
	}
	return ready.In, nil
}

func inlineRequest(text []byte) (jobRequest, error) {
	g := new(graphs.Graph)
	if err := g.UnmarshalJSON(text); err != nil {
		return jobRequest{}, refuse(http.StatusUnprocessableEntity, "bad_graph", "%v", err)
	}
	if len(g.Name) > maxNameBytes {
		return jobRequest{}, refuse(http.StatusUnprocessableEntity, "bad_graph", "the graph's name has more than %d bytes", maxNameBytes)
	}
	if len(g.Tasks) > maxTasks || len(g.Edges) > maxEdges {
		return jobRequest{}, refuse(http.StatusUnprocessableEntity, "graph_too_large",
			"the graph has %d tasks and %d edges, but an inline one may have %d and %d; put it in the library", len(g.Tasks), len(g.Edges), maxTasks, maxEdges)
	}
	source, err := json.Marshal(g)
	return jobRequest{graph: g, source: source}, err
}

// readKey takes ASCII only, since other bytes would not come back from the state file as they went in.
func readKey(r *http.Request) (string, error) {
	keys := r.Header.Values("Idempotency-Key")
	if len(keys) == 0 {
		return "", nil
	}
	key := keys[0]
	if len(keys) > 1 || key == "" || len(key) > maxNameBytes || strings.ContainsFunc(key, func(c rune) bool { return c < ' ' || c > '~' }) {
		return "", badRequest("give one Idempotency-Key, of 1 to %d printable ASCII characters", maxNameBytes)
	}
	return key, nil
}

func readQuery(r *http.Request, allowed ...string) (url.Values, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, badRequest("the query: %v", err)
	}
	for key := range query {
		if last := len(allowed) - 1; !slices.Contains(allowed, key) {
			return nil, badRequest("there is no parameter %.80q; there are %s and %s", key, strings.Join(allowed[:last], ", "), allowed[last])
		}
	}
	return query, nil
}

// readWhole reads a parameter that is a whole number. want words its range.
func readWhole(query url.Values, name string, usual, least, most int, want string) (int, error) {
	if !query.Has(name) {
		return usual, nil
	}
	n, err := strconv.Atoi(query.Get(name))
	if err != nil || n < least || n > most {
		return 0, badRequest("%s is %.80q, but must be %s", name, query.Get(name), want)
	}
	return n, nil
}

// readWait returns a negative version where none is given.
func readWait(r *http.Request) (after int, wait time.Duration, err error) {
	query, err := readQuery(r, "after_version", "wait")
	if err != nil {
		return 0, 0, err
	}
	if query.Has("wait") {
		wait, err = time.ParseDuration(query.Get("wait"))
	} else if query.Has("after_version") {
		wait = defaultWait
	}
	if err != nil || wait < 0 || wait > maxWait {
		return 0, 0, badRequest("wait is %.80q, but must be a duration from 0s to %.0fs", query.Get("wait"), maxWait.Seconds())
	}
	after, err = readWhole(query, "after_version", -1, 0, math.MaxInt, "a whole number, 0 or more")
	return after, wait, err
}

package server

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

// node is a mapping of docs/openapi.yaml.
type node = map[string]any

type spec struct {
	t    *testing.T
	root node
}

func readSpec(t *testing.T) spec {
	text, err := os.ReadFile(filepath.Join("..", "..", "..", "docs", "openapi.yaml"))
	must(t, err)
	s := spec{t: t}
	must(t, yaml.Unmarshal(text, &s.root))
	return s
}

// at goes down from n by keys, and follows references. It returns nil for what is not there.
func (s spec) at(n node, keys ...string) node {
	for _, key := range keys {
		n, _ = n[key].(node)
		if ref, ok := n["$ref"].(string); ok {
			n = s.at(s.root, strings.Split(ref, "/")[1:]...)
		}
	}
	return n
}

// check holds a value to a schema, which must list every field that the value has.
func (s spec) check(where string, schema node, value any) {
	var kind string
	switch value := value.(type) {
	case nil:
		kind = "null"
	case bool:
		kind = "boolean"
	case string:
		kind = "string"
	case float64:
		kind = "number"
		if schema["type"] == "integer" && value == float64(int(value)) {
			kind = "integer"
		}
	case []any:
		kind = "array"
		for _, item := range value {
			s.check(where+"[]", s.at(schema, "items"), item)
		}
	case node:
		kind = "object"
		for key, field := range value {
			s.check(where+"."+key, s.at(schema, "properties", key), field)
		}
		required, _ := schema["required"].([]any)
		for _, key := range required {
			if _, ok := value[key.(string)]; !ok {
				s.t.Errorf("%s lacks %s", where, key)
			}
		}
	}
	if !strings.Contains(fmt.Sprint(schema["type"]), kind) {
		s.t.Errorf("%s is a %s, but the file says %v", where, kind, schema["type"])
	}
	if allowed, ok := schema["enum"].([]any); ok && !slices.Contains(allowed, value) {
		s.t.Errorf("%s is %v, but the file allows %v", where, value, allowed)
	}
}

func TestOpenAPIHasTheRoutes(t *testing.T) {
	s := readSpec(t)
	var documented, served []string
	for path := range s.at(s.root, "paths") {
		for method := range s.at(s.root, "paths", path) {
			if method != "parameters" {
				documented = append(documented, strings.ToUpper(method)+" "+path)
			}
		}
	}
	for _, r := range start(t, Config{}).routes() {
		served = append(served, r.method+" "+r.path)
	}
	slices.Sort(documented)
	slices.Sort(served)
	if !slices.Equal(documented, served) {
		t.Errorf("documented: %q\nserved: %q", documented, served)
	}
}

func TestOpenAPIDescribesTheAnswers(t *testing.T) {
	s, h := readSpec(t), start(t, Config{MaxQueue: 1})
	call := func(method, route, id, body string, headers ...string) string {
		r := h.call(method, strings.Replace(route, "{id}", id, 1), body, headers...)
		route, _, _ = strings.Cut(route, "?")
		where := fmt.Sprint(method, " ", route, " ", r.status)
		var value any
		must(t, json.Unmarshal(r.body, &value))
		s.check(where, s.at(s.root, "paths", route, strings.ToLower(method), "responses", fmt.Sprint(r.status), "content", "application/json", "schema"), value)
		return r.ID
	}
	own := chain("own", 9)
	own.Tasks[1].Input, own.Tasks[1].Output = 1, 1
	first, second := call("POST", "/v1/jobs", "", inline(own)), call("POST", "/v1/jobs", "", named("long"))
	for _, body := range []string{named("short"), named("short"), named("long"), "", strings.Repeat(" ", maxBodyBytes+1)} {
		call("POST", "/v1/jobs", "", body, "Idempotency-Key", "k")
	}
	call("POST", "/v1/jobs", "", named("short"))
	call("POST", "/v1/jobs", "", named("short"), "Origin", "https://page.example")
	call("GET", "/v1/jobs/{id}", first+"?wait=x", "")
	call("GET", "/v1/statistics", "", "")
	everyRoute := func(id string) {
		for _, r := range h.routes() {
			if r.path != "/metrics" {
				call(r.method, r.path, id, named("short"))
			}
		}
	}
	h.clock.set(1)
	call("POST", "/v1/jobs/{id}/renew", first, "")
	everyRoute(first)
	everyRoute("none")
	h.clock.set(1000)
	everyRoute(second)
	must(t, h.stop())
	everyRoute(first)
	h = startBooking(t, Config{})
	booked := call("POST", "/v1/jobs", "", `{"graph": "short", "deadline": 9}`)
	call("POST", "/v1/jobs", "", named("home"))
	call("POST", "/v1/jobs/{id}/ready", booked, "")
	call("GET", "/v1/statistics", "", "")
	call("GET", "/v1/jobs?limit=1", "", "")
	everyRoute(booked)
	h = start(t, Config{Token: "sesame"})
	everyRoute(first)
}

func TestOpenAPIStatesTheLimits(t *testing.T) {
	s := readSpec(t)
	graph := s.at(s.root, "components", "schemas", "Graph", "properties")
	for limit, want := range map[[2]string]int{{"name", "maxLength"}: maxNameBytes, {"tasks", "maxItems"}: maxTasks, {"edges", "maxItems"}: maxEdges, {"weight", "exclusiveMinimum"}: 0} {
		if got := s.at(graph, limit[0])[limit[1]]; got != want {
			t.Errorf("%v is %v, want %d", limit, got, want)
		}
	}
	for _, r := range start(t, Config{}).routes() {
		if s.at(s.root, "paths", r.path, strings.ToLower(r.method), "responses", "500") == nil {
			t.Errorf("%s %s lacks the answer 500", r.method, r.path)
		}
	}
}

func TestOpenAPIListsEveryErrorCode(t *testing.T) {
	s, used := readSpec(t), map[string]bool{}
	files, err := filepath.Glob("*.go")
	must(t, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		for _, match := range regexp.MustCompile(`refuse\(http\.\w+, "(\w+)"`).FindAllSubmatch(text, -1) {
			used[string(match[1])] = true
		}
	}
	used["internal"] = true
	documented := s.at(s.root, "components", "schemas", "Error", "properties", "code")["enum"]
	if want := slices.Sorted(maps.Keys(used)); fmt.Sprint(documented) != fmt.Sprint(want) {
		t.Errorf("documented: %v\nused: %v", documented, want)
	}
	h := start(t, Config{})
	for code := range used {
		h.expectMetrics(fmt.Sprintf("allot_errors_total{code=%q} 0", code))
	}
}

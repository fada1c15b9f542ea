package settings

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func TestMergeKeyReadsAsIfWrittenOut(t *testing.T) {
	for merged, plain := range map[string]string{
		"pool: {<<: {cores: 8, bandwidth: 9}, cores: 12}":                                     "pool: {cores: 12, bandwidth: 9}",
		"pool: {Cores: 12, <<: {cores: 8, bandwidth: 9}}":                                     "pool: {cores: 12, bandwidth: 9}",
		"small: &s {cores: 8}\nwide: &w {cores: 9, bandwidth: 50}\npool: {<<: [*s, *w]}":      "pool: {cores: 8, bandwidth: 50}",
		"x-a: &a {cores: 8}\nx-b: &b {<<: *a, bandwidth: 50}\npool: {<<: *b}":                 "pool: {cores: 8, bandwidth: 50}",
		"defaults: &d\n  preset: bursty\n  pool: {bandwidth: 50}\n<<: *d\npool: {cores: 8}\n": "preset: bursty\npool: {cores: 8}",
		"arrivals: {load: 0.5, <<: {rate: 3}}":                                                "arrivals: {load: 0.5}",
		"arrivals: {<<: [{load: 0.5}, {rate: 3}]}":                                            "arrivals: {load: 0.5}",
	} {
		got, want := load(t, Layers{Configs: []string{file(t, merged)}}), load(t, Layers{Configs: []string{file(t, plain)}})
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v, want %+v", merged, got.Env, want.Env)
		}
	}
}

func TestBadMergesNameTheirCause(t *testing.T) {
	var many strings.Builder
	for i := range 400 {
		fmt.Fprintf(&many, "k%d: 1, ", i)
	}
	for text, want := range map[string]string{
		"pool: {<<: 3}":     "<< takes a mapping",
		"pool: &p {<<: *p}": "part of",
		"pool: {<<: {cores: 8}, <<: {bandwidth: 9}}":                                   "<< is given twice",
		"pool: {'<<': {cores: 8}}":                                                     `no setting "pool.<<"`,
		"a: &a\n  coers: 8\npool: {<<: *a}":                                            `:2: there is no setting "pool.coers"`,
		"pool: {<<: {cores: 8, cores: 9}}":                                             "set twice",
		"pol: &unused {cores: 8}":                                                      `no setting "pol"`,
		"holdout: &h {cores: 8}\npool: {<<: *h}":                                       "holdout takes plain values",
		"a: &a {" + many.String() + "}\nb: [" + strings.Repeat("{<<: *a},", 400) + "]": "more than 100000 merged keys",
	} {
		if _, err := (Layers{Configs: []string{file(t, text)}}).Over(Default()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", text, err, want)
		}
	}
}

func TestStrayByteMattersOnlyInAValue(t *testing.T) {
	s := load(t, Layers{Configs: []string{file(t, "arrivals.time_column: début # caf\xe9")}})
	if s.Env.Arrivals.TimeColumn != "début" {
		t.Errorf("got %q", s.Env.Arrivals.TimeColumn)
	}
	_, err := Layers{Configs: []string{file(t, "arrivals:\n  time_column: d\xe9but")}}.Over(Default())
	if err == nil || !strings.Contains(err.Error(), ":2: ") || !strings.Contains(err.Error(), "save the file as UTF-8") {
		t.Error(err)
	}
}

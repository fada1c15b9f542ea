package env_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
)

func TestWhichSettingsNeedDecidingOnArrival(t *testing.T) {
	for key, change := range map[string]func(*env.Settings){
		"queue.order":           func(s *env.Settings) { s.Queue.Order = "backfill" },
		"queue.local":           func(s *env.Settings) { s.Queue.Local = true },
		"queue.depth":           func(s *env.Settings) { s.Queue.Depth = 99 },
		"platform.hold":         func(s *env.Settings) { s.Platform.Hold = "use" },
		"sites":                 func(s *env.Settings) { s.Sites = []env.Site{{}} },
		"users.device_speed":    func(s *env.Settings) { s.Users.DeviceSpeed = []float64{2} },
		"users.link_factor":     func(s *env.Settings) { s.Users.LinkFactor = []float64{1, 2} },
		"users.snr_db":          func(s *env.Settings) { s.Users.SNR = new(10.0) },
		"objective.miss_weight": func(s *env.Settings) { s.Objective.MissWeight = 1 },
	} {
		s := env.DefaultSettings()
		change(&s)
		if err := s.Validate(); err != nil || !s.OnArrival() {
			t.Errorf("with %s, auto is not on arrival: %v", key, err)
		}
		s.Queue.Decide = "head"
		if err := s.Validate(); err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("with %s, head gives the error %v", key, err)
		}
	}

	s := env.DefaultSettings()
	s.Objective, s.Platform.Hold = env.Objective{Deadline: 3, DeadlineFactor: 2, EnergyWeight: 1}, "run"
	s.Users.DeviceSpeed, s.Users.LinkFactor = []float64{s.Platform.DeviceSpeed}, []float64{1}
	for _, decide := range []string{"auto", "head", "arrival"} {
		s.Queue.Decide = decide
		if err := s.Validate(); err != nil || s.OnArrival() != (decide == "arrival") {
			t.Errorf("%s gives on arrival %v, and the error %v", decide, s.OnArrival(), err)
		}
	}
	// Settings written before there was a Queue have the zero value.
	s.Queue, s.Users = env.Queueing{}, env.Users{}
	if err := s.Validate(); err != nil || s.OnArrival() {
		t.Errorf("an empty Queue gives on arrival %v, and the error %v", s.OnArrival(), err)
	}
}

func TestImpossibleSitesKindsAndRulesAreRefusedBeforePlanning(t *testing.T) {
	count := func(n int) (values []float64) {
		for i := range n {
			values = append(values, float64(i+1))
		}
		return values
	}
	manyKinds := func(s *env.Settings, sites ...env.Site) {
		s.Sites, s.Users.DeviceSpeed, s.Users.LinkFactor = sites, count(16), count(16)
	}
	library := graphs.Generate(100, 1)
	for want, change := range map[string]func(*env.Settings){
		`two sites with the name "A"`:             func(s *env.Settings) { s.Sites = []env.Site{{Name: "a"}, {Name: "A"}} },
		`two sites with the name "site2"`:         func(s *env.Settings) { s.Sites = []env.Site{{Name: "site2"}, {}} },
		"sites is an empty list":                  func(s *env.Settings) { s.Sites = []env.Site{} },
		"65 sites; the limit is 64":               func(s *env.Settings) { s.Sites = make([]env.Site, 65) },
		`"a": edge_speed`:                         func(s *env.Settings) { s.Sites = []env.Site{{Name: "a", EdgeSpeed: -1}} },
		`"a": cores`:                              func(s *env.Settings) { s.Sites = []env.Site{{Name: "a", Cores: 1_000_001}} },
		`"a": startup_delay`:                      func(s *env.Settings) { s.Sites = []env.Site{{Name: "a", StartupDelay: new(-1.0)}} },
		"users.device_speed is an empty list":     func(s *env.Settings) { s.Users.DeviceSpeed = []float64{} },
		"users.link_factor is an empty list":      func(s *env.Settings) { s.Users.LinkFactor = []float64{} },
		"users.device_speed must":                 func(s *env.Settings) { s.Users.DeviceSpeed = []float64{1, 0} },
		"users.link_factor must":                  func(s *env.Settings) { s.Users.LinkFactor = []float64{0} },
		"17 numbers; the limit is 16":             func(s *env.Settings) { s.Users.DeviceSpeed = count(17) },
		"queue.order":                             func(s *env.Settings) { s.Queue.Order = "lifo" },
		"queue.decide":                            func(s *env.Settings) { s.Queue.Decide = "never" },
		"queue.depth":                             func(s *env.Settings) { s.Queue.Depth = -1 },
		"miss_weight is set, but no user has a d": func(s *env.Settings) { s.Objective.MissWeight = 1 },
		"1280 platforms": func(s *env.Settings) {
			manyKinds(s, env.Site{}, env.Site{EdgeSpeed: 5}, env.Site{EdgeSpeed: 6}, env.Site{EdgeSpeed: 7}, env.Site{EdgeSpeed: 8})
		},
		"25600 tables of 23040000 cells": func(s *env.Settings) { manyKinds(s, env.Site{}); s.Pool.MaxCores, s.Pool.MaxBandwidth = 30, 30 },
		"1638400 combinations":           func(s *env.Settings) { manyKinds(s, make([]env.Site, 64)...) },
	} {
		s := env.DefaultSettings()
		change(&s)
		ctx, stop := context.WithCancel(context.Background())
		_, err := env.NewScenario(ctx, s, env.Options{Library: library, Progress: func(int, int) { stop() }})
		if err == nil || !strings.Contains(err.Error(), want) || ctx.Err() != nil {
			t.Errorf("the error is %v, want one with %q before any planning", err, want)
		}
		stop()
	}
}

func TestWhichDeadlineHolds(t *testing.T) {
	// The best run time on the nominal platform is 3, though the site is faster.
	s := cluster(2, 2, 0.1)
	s.Sites = []env.Site{{EdgeSpeed: 10}}
	own := bag("own", 3, 3)
	own.Deadline = 7
	for want, objective := range map[float64]env.Objective{
		0: {MissWeight: 1},
		6: {DeadlineFactor: 2},
		8: {DeadlineFactor: 2, BestRunTimes: []float64{4, 1}},
		5: {Deadline: 5},
		9: {Deadline: 9, DeadlineFactor: 2},
	} {
		s.Objective = objective
		for _, p := range scenario(t, s, env.Options{}, bag("plain", 3, 3), own).Profiles() {
			want := []float64{want, 7}[p.Index]
			if atSite := (env.User{Profile: p}).At(0); p.Deadline != want || atSite.Deadline != want {
				t.Errorf("under %+v graph %s has the deadline %v, want %v", objective, p.Graph.Name, p.Deadline, want)
			}
		}
	}
}

func TestAtHeadHasTheSameUsersAndObjective(t *testing.T) {
	s := booking()
	s.Sites, s.Users.DeviceSpeed = []env.Site{{Name: "own", Cores: 5, EdgeSpeed: 6, LinkFactor: 2}}, []float64{0.5}
	s.Platform.LinkSpeed, s.Arrivals.Rate, s.RuntimeNoise = 1, env.Range{}, 0.3
	s.Objective = env.Objective{DeadlineFactor: 2, MissWeight: 5}
	sc := scenario(t, s, env.Options{})
	head, err := sc.AtHead(context.Background())
	if err != nil {
		t.Fatal(err)
	}
	byHand := small()
	byHand.Pool.Cores, byHand.Platform.EdgeSpeed, byHand.Platform.DeviceSpeed, byHand.Platform.LinkSpeed = 5, 6, 0.5, 2
	byHand.Arrivals.Rate, byHand.RuntimeNoise, byHand.Episode.Users = sc.Settings().Arrivals.Rate, 0.3, s.Episode.Users
	users := visit(t, head, fixed(2, 2))
	sameUsers(t, users, visit(t, scenario(t, byHand, env.Options{}), fixed(2, 2)))

	want := 0.0
	for _, u := range users {
		u.Profile = sc.Profiles()[u.Profile.Index]
		want += totalCost(sc, u) / float64(len(users))
	}
	near(t, "the cost", evaluate(t, head, fixed(2, 2), 1)[0].Cost, want, 1e-12)
	if head.Settings().OnArrival() || head.Sites()[0].Name != "own" || !slices.ContainsFunc(users, func(u env.Outcome) bool { return u.Penalty > 0 }) {
		t.Errorf("the scenario at the head has %+v", head.Settings())
	}
	if _, err := scenario(t, campus(), env.Options{}).AtHead(context.Background()); err == nil {
		t.Error("several sites can decide at the head")
	}
}

package settings

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/env"
)

func file(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "s.yaml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, l Layers) Settings {
	t.Helper()
	s, err := l.Over(Default())
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func value(t *testing.T, s Settings, key string) string {
	t.Helper()
	text, err := s.Value(key)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// scramble gives a field a value that it can hold, possible or not.
func scramble(f field, rng *rand.Rand, dir string) {
	number := func() float64 { return rng.ExpFloat64() * []float64{1e-30, 1e-6, 1, 1000, 1e30}[rng.IntN(5)] }
	texts := []string{"null", "1e3", `a: "b" # c`, "[x], {y}", "größe \\ 时间", "*a &b !c"}
	text := texts[rng.IntN(len(texts))]
	if _, ok := f.Tag.Lookup("path"); ok {
		text = filepath.Join(dir, text)
	} else if words := strings.Fields(f.Tag.Get("oneof")); len(words) > 0 {
		text = words[rng.IntN(len(words))]
	}
	for _, v := range []any{
		text, []string{text, text}, rng.IntN(2) == 0, rng.IntN(3) * rng.IntN(1e9), []int{1 + rng.IntN(9999)}, rng.Uint64(),
		number(), env.Range{Low: number(), High: number()}, []float64{number(), number()}, new(number()),
		[]env.Site{{Name: text, Cores: 3, LinkFactor: number(), StartupDelay: new(0.0)}, {Name: "b", Bandwidth: 2, EdgeSpeed: number()}},
	} {
		if reflect.TypeOf(v) == f.Value.Type() {
			f.Value.Set(reflect.ValueOf(v))
		}
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 20 {
		s := Settings{rateGiven: true}
		for _, f := range s.fields() {
			scramble(f, rng, t.TempDir())
		}
		a := &s.Env.Arrivals
		*[]*env.Range{&a.Load, &a.Rate}[i%2] = env.Range{}
		if i%2 == 0 {
			s.Env.Users.SNR, s.Env.Generate.DataRatio = nil, nil
		} else {
			s.Env.Users.LinkFactor, s.Env.Generate.Data = nil, env.Range{}
		}
		if a.Process != "trace" {
			a.Trace = ""
		}
		got := Default()
		err := got.ReadFile(file(t, string(s.YAML(nil))))
		if got.chosen = nil; err != nil || !reflect.DeepEqual(got, s) {
			t.Fatalf("%v: read back\n%s\nfrom\n%s", err, got.YAML(nil), s.YAML(nil))
		}
	}
}

func TestEverySettingHasAComment(t *testing.T) {
	for _, key := range Keys() {
		if Doc(key) == "" || key != Canonical(key) {
			t.Errorf("%q has the comment %q", key, Doc(key))
		}
	}
}

func TestPresets(t *testing.T) {
	want := map[string]string{
		"default": "platform.device_speed=1 platform.edge_speed=4 platform.device_cores=2 platform.link=serial platform.hold=last-use " +
			"platform.link_speed=auto pool.cores=40 pool.bandwidth=60 pool.max_cores=10 pool.max_bandwidth=10 arrivals.process=poisson " +
			"arrivals.load=0.6 episode.users=auto episode.max_queue=auto episode.warmup=auto agent.head=price replay.prioritized=true threshold_factor=0.3",
		"bursty": "arrivals.process=bursty",
		"small":  "pool.cores=12 pool.bandwidth=18",
		"classic": "platform.device_cores=unlimited platform.link=parallel platform.hold=compute platform.link_speed=1 arrivals.rate=13 " +
			"episode.max_queue=50 train.engine=gorgonia agent.hidden=[20] agent.optimizer=rmsprop agent.lr=0.1 agent.lr_final=1 agent.huber=0 " +
			"agent.gamma=0.9 agent.n_step=1 agent.batch=32 agent.learn_every=50 agent.updates=1 agent.target_every=20 agent.learn_start=200 " +
			"agent.double=false agent.mask=false agent.center=false agent.epsilon_start=0.4 agent.epsilon_end=0.1 agent.epsilon_step=0.003 " +
			"replay.prioritized=true replay.capacity=200 replay.alpha=0.6 replay.beta=0.4 replay.beta_step=0.001 replay.epsilon=0.01 replay.max_priority=1",
		"mrlco":     "platform.device_speed=1048576 platform.device_cores=1 platform.edge_speed=10485760 platform.link_speed=917504",
		"cluster":   "platform.placement=edge platform.edge_speed=1 platform.hold=run",
		"booking":   "queue.order=backfill queue.local=true platform.hold=use",
		"campus":    "queue.order=backfill queue.local=true platform.hold=use users.snr_db=5",
		"deadlines": "queue.order=backfill queue.local=true platform.hold=use objective.miss_weight=100",
		"tasks":     "queue.decide=tasks arrivals.load=0.9 tasks.when=arrival platform.backhaul_speed=auto users.devices=none episode.max_queue=auto",
	}
	for _, name := range Presets {
		s := load(t, Layers{Preset: name})
		for pair := range strings.SplitSeq(want[name], " ") {
			if key, text, _ := strings.Cut(pair, "="); value(t, s, key) != text {
				t.Errorf("%s: %s is %s, want %s", name, key, value(t, s, key), text)
			}
		}
	}
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	for key, cases := range map[string]map[string]string{
		"platform.link_speed": {
			"12.5MB/s": "12500000", "100Mbit/s": "12500000", "100 Mbps": "12500000", "100Mb/s": "12500000", "100mbps": "12500000",
			"12,5 MB/s": "12500000", "1KiB/s": "1024", "8kb/s": "1000", "1GBps": "1000000000", "16 bits/sec": "2", "2e9": "2000000000", "AUTO": "auto",
		},
		"episode.users":  {"1e3": "1000", "1_000": "1000", "20.0": "20", " 7 ": "7"},
		"arrivals.load":  {"0,75": "0.75", "0,125": "0.125", ".5": "0.5", "[0.3, 0.8]": "[0.3, 0.8]"},
		"agent.hidden":   {"[8,16]": "[8, 16]", "8": "[8]", "[]": "[]"},
		"agent.double":   {"No": "false", "on": "true"},
		"platform.hold":  {"Last_Use": "last-use"},
		"train.seed":     {"18446744073709551615": "18446744073709551615"},
		"graphs":         {"a,b.json": `["a,b.json"]`, "[a, b]": `["a", "b"]`},
		"Pool.Max-Cores": {"3": "3"},
	} {
		for text, want := range cases {
			if got := value(t, load(t, Layers{Sets: []string{key + "=" + text}}), Canonical(key)); got != want {
				t.Errorf("%s=%s is read as %s, want %s", key, text, got, want)
			}
		}
	}
}

func TestWrongAssignments(t *testing.T) {
	for assignment, want := range map[string]string{
		"pool.cores":                    "expected key=value",
		"pool=3":                        "is a section",
		"pool.coers=3":                  `did you mean "pool.cores"`,
		"gamma=0.9":                     `did you mean "agent.gamma"`,
		"pool.cores=1.5":                "whole number",
		"pool.cores=1e30":               "whole number",
		"pool.cores=":                   "whole number",
		"pool.cores=[1, 2]":             "not a list",
		"train.steps=400.000":           "without a point or a comma",
		"train.steps=1,000,000":         "without a point or a comma",
		"train.seed=-1":                 "not negative",
		"agent.lr=.nan":                 "finite number",
		"agent.lr=NaN":                  "finite number",
		"agent.double=maybe":            "true or false",
		"agent.hidden=128,128":          "as in [128,128]",
		"agent.hidden=[[1]]":            "not nested",
		"agent.head=prize":              `did you mean "price"`,
		"arrivals.rate=1,500":           "could be 1500 or 1.500",
		"arrivals.rate=0":               "above 0",
		"arrivals.load=0":               "above 0",
		"arrivals.load=[1, 2, 3]":       "[low, high]",
		"platform.device_cores=0":       "above 0, or unlimited",
		"platform.link_speed=5mb/s":     "write MB/s or Mbit/s",
		"platform.link_speed=5gb/s":     "write GB/s or Gbit/s",
		"platform.link_speed=5 parsecs": "a unit such as",
		"preset=tiny":                   "the preset must be one of",
	} {
		_, err := Layers{Sets: []string{assignment}}.Over(Default())
		if _, ofFlag := errors.AsType[FlagError](err); !ofFlag || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", assignment, err, want)
		}
	}
}

func TestNoNumberMayBeNegative(t *testing.T) {
	for _, f := range new(Settings).fields() {
		if _, err := (Layers{Sets: []string{f.Key + "=-1"}}).Over(Default()); err == nil || !strings.Contains(err.Error(), f.Key) {
			if f.Value.Type() != reflect.TypeFor[string]() && f.Key != "graphs" && f.Key != "users.snr_db" {
				t.Errorf("%s=-1: %v", f.Key, err)
			}
		}
	}
}

func TestWrongFiles(t *testing.T) {
	for text, want := range map[string]string{
		"pool:\n  cores: 4\n  corse: 5":          `s.yaml:3: there is no setting "pool.corse"`,
		"pool: {cores: 4}\npool.cores: 5":        "s.yaml:2: pool.cores is set twice, first on line 1",
		"pool: 4":                                "expected lines of the form pool.key: value",
		"- a":                                    "expected lines of the form key: value",
		"holdout: 0.1\n---\nholdout: 0.2":        "a second YAML document",
		"arrivals: {load: 0,6}":                  "write decimals with a point",
		"unheard_of: 1\nformat: 9":               "format 9",
		"format: one":                            "format must be from 1",
		"pool: &a {cores: *a}":                   "not nested",
		"pool:\n\tcores: 4":                      "line 2 is indented with a tab",
		"```yaml\nholdout: 0.1\n```":             "line 1 is a Markdown fence",
		"pool:\n  cores:\u00a04\n  bandwidth: 4": "line 2 has a no-break space",
		"arrivals: {process: trace}":             "arrivals.trace names no file",
		"arrivals: {rate: trace}":                "without a trace",
		"arrivals: {load: [0.8, 0.3]}":           "low end first",
		"agent: {observation: classic}":          "agent.head price needs",
		"replay: {capacity: 8}":                  "greater than agent.batch",
		strings.Repeat("#", maxFileSize+1):       "too many for settings",
	} {
		_, err := Layers{Configs: []string{file(t, text)}}.Over(Default())
		if _, ofFlag := errors.AsType[FlagError](err); err == nil || ofFlag || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: %v, want %q", text, err, want)
		}
	}
}

func TestAnImpossibleValueIsTracedToWhatSetItLast(t *testing.T) {
	first, second := file(t, "pool: {cores: -1}"), file(t, "holdout: 0.1\npool:\n  Cores: 0")
	layers := Layers{Configs: []string{first, second, file(t, "holdout: 0.2")}}
	if _, err := layers.Over(Default()); err == nil || !strings.HasPrefix(err.Error(), second+":3: pool.cores must be") {
		t.Errorf("in a file: %v", err)
	}
	layers.Sets = []string{"pool.cores=-2"}
	_, err := layers.Over(Default())
	if _, ofFlag := errors.AsType[FlagError](err); !ofFlag || !strings.HasPrefix(err.Error(), "pool.cores must be") {
		t.Errorf("in a flag: %v", err)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "pool:\n  cores: 12\n  bandwidth: 18\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00"
	for _, text := range []string{
		"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), utf16, strings.ToUpper(clean), "---\n" + clean + "agent:\n---\n",
		"pool.cores: '12'\npool.bandwidth: 18", `{"pool": {"cores": 12, "bandwidth": 18}}`, "preset: small",
	} {
		if got := load(t, Layers{Configs: []string{file(t, text)}}); !reflect.DeepEqual(got, load(t, Layers{Preset: "small"})) {
			t.Errorf("%q is read as\n%s", text, got.YAML(nil))
		}
	}
}

func TestLaterLayersWin(t *testing.T) {
	path := file(t, "pool: {cores: 20, max_cores: 2}\npreset: small\narrivals: {rate: 3, load: 0.4}\ngraphs: [a]")
	s := load(t, Layers{Preset: "classic", Configs: []string{path}, Graphs: []string{"b"}, Sets: []string{"pool.max_cores=3"}}).Env
	if s.Pool.Cores != 20 || s.Pool.Bandwidth != 18 || s.Pool.MaxCores != 3 || s.Episode.MaxQueue != 50 || !slices.Equal(s.Graphs, []string{"b"}) ||
		s.Arrivals.Rate != (env.Range{}) || s.Arrivals.Load != env.Exactly(0.4) {
		t.Errorf("%+v", s)
	}
	if a := load(t, Layers{Configs: []string{path}, Sets: []string{"arrivals.rate=5"}}).Env.Arrivals; a.Rate != env.Exactly(5) || a.Load != (env.Range{}) {
		t.Errorf("a rate after a load: %+v", a)
	}
}

func TestPathsAreRelativeToTheirFile(t *testing.T) {
	elsewhere := filepath.Join(t.TempDir(), "g.json")
	path := file(t, "graphs: [sub/*.dot, '"+elsewhere+"']\narrivals: {trace: ../t.csv, time_column: when}")
	s, dir := load(t, Layers{Configs: []string{path}}).Env, filepath.Dir(path)
	if !slices.Equal(s.Graphs, []string{filepath.Join(dir, "sub", "*.dot"), elsewhere}) ||
		s.Arrivals.Trace != filepath.Join(dir, "..", "t.csv") || s.Arrivals.TimeColumn != "when" || s.Arrivals.Process != "trace" {
		t.Errorf("%+v", s)
	}
	if got := load(t, Layers{Configs: []string{path}, Sets: []string{"arrivals.trace=t.csv"}}).Env.Arrivals.Trace; got != "t.csv" {
		t.Errorf("a path on the command line became %s", got)
	}
}

func TestAValueIsDerivedOnlyWhileItIsAsItWas(t *testing.T) {
	path := file(t, "derived: {episode.users: 1000, episode.warmup: 0, arrivals.rate: 12}\nepisode: {users: 500, warmup: 0}\narrivals: {rate: 12}")
	s := load(t, Layers{Configs: []string{path}, Sets: []string{"pool.cores=400", "arrivals.trace=log.csv"}, RecordedRate: true})
	for key, want := range map[string]string{"episode.users": "500", "episode.warmup": "auto", "arrivals.rate": "trace"} {
		if got := value(t, s, key); got != want {
			t.Errorf("%s is %s, want %s", key, got, want)
		}
	}
}

func TestTheDefaultsOfLearningFollowTheModel(t *testing.T) {
	over := func(l Layers) Settings {
		t.Helper()
		s, err := l.Over(Default())
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	tasks, written := over(Layers{Preset: "tasks"}), filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(written, over(Layers{Sets: []string{"agent.batch=32"}}).YAML(nil), 0o666); err != nil {
		t.Fatal(err)
	}
	with := func(change func(*agent.Settings)) agent.Settings {
		s := agent.DefaultsFor(tasks.Env, "price")
		change(&s)
		return s
	}
	for _, c := range []struct {
		Layers
		want agent.Settings
	}{
		{Layers{Preset: "campus", Sets: []string{"tasks.when=ready"}}, with(func(*agent.Settings) {})},
		{Layers{Preset: "tasks", Sets: []string{"queue.decide=head"}}, Default().Agent},
		{Layers{Sets: []string{"episode.rules=classic"}}, agent.DefaultSettings()},
		{Layers{Preset: "deadlines"}, agent.DefaultSettings()},
		{Layers{Preset: "tasks", Sets: []string{"agent.head=dueling"}}, agent.DefaultsFor(tasks.Env, "dueling")},
		{Layers{Sets: []string{"agent.n_step=1", "queue.decide=tasks"}}, with(func(s *agent.Settings) { s.Agent.NStep = 1 })},
		{Layers{Configs: []string{written}, Sets: []string{"queue.decide=tasks"}}, with(func(s *agent.Settings) { s.Agent.Batch = 32 })},
	} {
		if got := over(c.Layers).Agent; !reflect.DeepEqual(got, c.want) {
			t.Errorf("%+v gives\n%+v, not\n%+v", c.Layers, got, c.want)
		}
	}
}

func TestHeadsAreValidatedAlike(t *testing.T) {
	for _, preset := range Presets {
		s := Default()
		if err := s.Preset(preset); err != nil {
			t.Fatal(err)
		}
		if price, plain := agent.DefaultsFor(s.Env, "price").Train, agent.DefaultsFor(s.Env, "plain").Train; price.ValidationEpisodes != plain.ValidationEpisodes {
			t.Errorf("%s trains the price head with %+v, and the plain one with %+v", preset, price, plain)
		}
	}
}

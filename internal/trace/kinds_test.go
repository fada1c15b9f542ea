package trace

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// kindSpellings all give the kinds of TestKindsFollowTheirRows.
var kindSpellings = map[string]string{
	"plain":       "time,device_speed,link_factor_north\n0,0.5,\n1.5,,2\n90,1500,0.25\n",
	"unsorted":    "link_factor_north,device_speed,time\n0.25,1.5e3,90\n,0.5,0\n2,NA,1.5\n",
	"spreadsheet": "Zeit;Device Speed;Link factor NORTH\n0;0,500;\n1,5;;2\n90;1.500,0;0,25\n",
	"JSON Lines": `{"t":0,"deviceSpeed":0.5}` + "\n" + `{"t":1.5,"deviceSpeed":null,"link_factor_north":"2"}` + "\n" +
		`{"t":90,"deviceSpeed":1500,"link_factor_north":0.25}`,
}

func TestKindsFollowTheirRows(t *testing.T) {
	want := map[string][]float64{"device_speed": {0.5, 0, 1500}, "link_factor_north": {0, 2, 0.25}}
	for name, text := range kindSpellings {
		got, _, err := load(t, text, Options{Sites: []string{"North", "south"}})
		if err != nil || !slices.Equal(got.Times, []float64{0, 1.5, 90}) || !maps.EqualFunc(got.Kinds, want, slices.Equal) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestBadKinds(t *testing.T) {
	for text, want := range map[string]string{
		"time,device_speed\n0,1\n1,0\n":            "line 3: device_speed must be above 0, not 0",
		"time,link_factor\n0,-2\n1,1\n":            "line 2: link_factor must be above 0, not -2",
		"time,link_factor_north\n0,1\n1,good\n":    `line 3: link_factor_north is "good", but must be empty, or a number above 0`,
		"time,device_speed\n0,1\n1,Inf\n":          `line 3: device_speed is "Inf"`,
		"time,device_speed\n0,1\n1,1e300\n":        "line 3: device_speed must be from",
		"time,device_speed\n0,1\n1,\"1,500\"\n":    "line 3: device_speed is \"1,500\", but must be empty, or a number above 0 with no mark but a decimal point",
		"# May\ntime,link_factor_nort\n0,1\n1,1\n": `line 2: the column "link_factor_nort" names no site`,
		"time,link_factor,Link Factor\n0,1,1\n":    `two columns for "link_factor"`,
		`{"t":0.5,"link_factor":[1,2]}`:            `line 1: link_factor is "an array`,
	} {
		if _, _, err := load(t, text, Options{Sites: []string{"north"}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

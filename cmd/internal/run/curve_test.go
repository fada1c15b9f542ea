package run

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCurvesAsProgramsAndSpreadsheetsWriteThem(t *testing.T) {
	const clean = "0 3.5 1000 2 "
	for text, want := range map[string]string{
		"note,Mean Response,step\na,3.5,0\nb,2,1e3\n":                             clean,
		"my run\nstep;mean_response\n0;3,5\n1000;2\n":                             clean,
		"step,mean_response\n0,3.5\n1000,9\n2000,9\nstep,mean_response\n1000,2\n": clean,
		"step,mean_response,loss\n0,3.5,\n0,,9\n1000,,8\n1000,2,\n":               clean,
		"step;mean_response\n1.000;2\n":                                           "mark between thousands",
		"step,mean_response\n0,3,5\n":                                             "3 cells",
		"step,reward\n0,1\n":                                                      "needs a header",
	} {
		path := filepath.Join(t.TempDir(), "curve.csv")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		log, err := readCurve(path)
		got := ""
		for _, m := range log {
			got += fmt.Sprint(m.Step, " ", m.Response, " ")
		}
		if got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gives %q and %v, want %q", text, got, err, want)
		}
	}
}

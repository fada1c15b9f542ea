//go:build unix

package overwrite

import (
	"errors"
	"os"
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	t.Chdir(t.TempDir())
	graph := []byte(`{"tasks": [{"id": "a", "work": 1}], "edges": []}`)
	if err := errors.Join(
		os.MkdirAll("lib/deep", 0o777), os.Mkdir("lib/.old", 0o777), os.Mkdir("far", 0o777),
		os.WriteFile("lib/deep/a.json", graph, 0o666), os.WriteFile("lib/.old/b.json", graph, 0o666), os.WriteFile("far/c.json", graph, 0o666),
		os.WriteFile("lib/notes.txt", []byte("no graph"), 0o666), os.WriteFile("t.csv", []byte("1\n"), 0o666),
		os.Symlink("t.csv", "soft.csv"), os.Link("t.csv", "hard.csv"), os.Link("lib/deep/a.json", "hard.json"),
		os.Symlink("../far", "lib/linked"), os.Symlink("..", "lib/deep/circle"), os.Symlink("new.png", "dangling.png"),
	); err != nil {
		t.Fatal(err)
	}
	trace, folder := Inputs{Files: []string{"", "t.csv", os.DevNull}}, Inputs{Graphs: []string{"lib"}}
	for _, c := range []struct {
		in            Inputs
		outputs, want string
	}{
		{trace, "./t.csv", "both an output and an input;"},
		{trace, "new.csv soft.csv", "input (as t.csv)"},
		{trace, "hard.csv", "input (as t.csv)"},
		{trace, "new.csv lib/new.csv hard.json /dev/null /dev/null", ""},
		{folder, "hard.json", "input (as lib/deep/a.json)"},
		{folder, "far/c.json", "input (as lib/linked/c.json)"},
		{folder, "lib/notes.txt lib/new.json lib/.old/b.json t.csv", ""},
		{Inputs{Graphs: []string{"lib/notes.txt"}}, "lib/notes.txt", "input"},
		{Inputs{Graphs: []string{"l*/**/a.json"}}, "lib/deep/a.json", "input"},
		{Inputs{Graphs: []string{"l*/**/a.json"}}, "far/c.json", ""},
		{Inputs{}, "new.png new.png", "two outputs;"},
		{Inputs{}, "far/new.png lib/linked/new.png", "two outputs (as far/new.png)"},
		{Inputs{}, "new.png dangling.png", "two outputs"},
		{Inputs{}, "t.csv hard.csv", "two outputs"},
	} {
		err := c.in.Check(append(strings.Fields(c.outputs), "", "")...)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v to %s: got %v, want %q", c.in, c.outputs, err, c.want)
		}
	}
}

package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/allot-rl/allot/cmd/internal/settings"
)

var update = flag.Bool("update", false, "rewrite the table of settings in docs/settings.md")

func page(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// The README's commands run as written, but for fewer steps and users.
func TestReadmeCommands(t *testing.T) {
	t.Parallel()
	lines := regexp.MustCompile(`(?m)^(?:allot|go run \./cmd/allot) ([^#\n]*)`).FindAllStringSubmatch(page(t, "../../README.md"), -1)
	if len(lines) < 8 {
		t.Fatalf("found only %d commands", len(lines))
	}
	dir := t.TempDir()
	for _, line := range lines {
		args := strings.Fields(line[1])
		if args[0] == "train" && !slices.Contains(args, "--resume") {
			args = append(args, "--steps", "500")
		}
		if args[0] == "train" && !slices.Contains(args, "--resume") || slices.Contains(args, "pretrained") || slices.Contains(args, "tasks") {
			args = append(args, "--set", "episode.users=10")
		}
		cmd := exec.Command("allot", args...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("allot %s: %v\n%s", line[1], err, out)
		}
	}
	for _, file := range []string{"runs/1/best.safetensors", "curves.pdf", "report.html"} {
		if _, err := os.Stat(filepath.Join(dir, file)); err != nil {
			t.Error(err)
		}
	}
}

func TestManualListsEverySetting(t *testing.T) {
	const path = "../../docs/settings.md"
	var table bytes.Buffer
	table.WriteString("<!-- keys -->\n\n| key | default | meaning |\n|---|---|---|\n")
	for _, key := range settings.Keys() {
		value, err := settings.Default().Value(key)
		if err != nil {
			t.Fatal(err)
		}
		if value = "`" + value + "`"; key == "arrivals.rate" {
			value = "from the load"
		}
		fmt.Fprintf(&table, "| `%s` | %s | %s |\n", key, value, settings.Doc(key))
	}
	table.WriteString("\n<!-- end -->\n")
	before, listed, _ := strings.Cut(page(t, path), "<!-- keys -->")
	if *update {
		if err := os.WriteFile(path, append([]byte(before), table.Bytes()...), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if "<!-- keys -->"+listed != table.String() {
		t.Error("docs/settings.md is out of date; run go test ./cmd/allot -run EverySetting -update")
	}
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, path := range append(pages, "../../README.md", "../../CHANGELOG.md", "../../CONTRIBUTING.md") {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(page(t, path), -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if heading := `(?im)^#+ ` + strings.ReplaceAll(link[2], "-", `\W+`) + `$`; link[2] != "" && !regexp.MustCompile(heading).MatchString(page(t, target)) {
				t.Errorf("%s: %s has no heading %s", path, target, link[2])
			}
		}
	}
}

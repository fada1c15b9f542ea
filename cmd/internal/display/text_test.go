package display

import "testing"

func TestTextAlignsByWidthOnTheScreen(t *testing.T) {
	table := Table{Header: []string{"name", "cost", "n"}}
	table.Add("東京都", "1", "10")
	table.Add("e\u0301e", "2 ± 1", "")
	table.Add("  a\tb")
	want := "name     cost   n\n" +
		"東京都      1  10\n" +
		"e\u0301e      2 ± 1\n" +
		"  a\ufffdb\n"
	if got := table.Text(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

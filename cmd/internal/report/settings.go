package report

import (
	"slices"

	"github.com/allot-rl/allot/cmd/internal/settings"
)

// Setting is one row of the settings.
type Setting struct {
	Key, Value, Doc string
	Shown           bool // without a click: it is essential, or was given another value than its default
}

var essential = []string{"graphs", "platform.link_speed", "pool.cores", "pool.bandwidth", "arrivals.process", "arrivals.rate", "train.seed", "train.steps"}

// listSettings lists every setting that is in force. swept has the text to show in
// place of some keys' values.
func listSettings(s settings.Settings, swept map[string]string) (rows []Setting) {
	defaults := settings.Default()
	for _, key := range settings.Keys() {
		// Value fails only for a key that Keys does not list.
		value, _ := s.Value(key)
		standard, _ := defaults.Value(key)
		row := Setting{key, value, settings.Doc(key), value != standard && !s.Env.IsDerived(key) || slices.Contains(essential, key)}
		if text, ok := swept[key]; ok {
			row.Value, row.Shown = text, true
		} else if key == "arrivals.load" {
			continue // resolved settings hold the rate that it came to
		} else if key == "pool.cores" || key == "pool.bandwidth" {
			row.Shown = s.Env.Sites == nil || value != standard // sites mostly have their own
		}
		rows = append(rows, row)
	}
	return rows
}

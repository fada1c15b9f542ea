// Package report draws what commands find. It turns runs, results and episodes into
// the figures of package plots, and puts them with the verdict, the tables and the
// settings into one HTML file that needs no network and runs no script.
package report

import (
	"cmp"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/plots"
)

// Page is a report. All its strings are plain text.
type Page struct {
	Title    string
	Verdict  []string // sentences; the first stands out
	Tables   []Table
	Figures  []Figure
	Settings []Setting
	// SettingsNote says whose the settings are.
	SettingsNote string

	err error // the first of the figures that were added
}

// figure returns a function that takes what a function of plots returns.
func (p *Page) figure(name, title, caption string) func(*plots.Figure, error) {
	return func(f *plots.Figure, err error) {
		p.err = cmp.Or(p.err, err)
		p.Figures = append(p.Figures, Figure{Figure: f, Name: name, Title: title, Caption: caption})
	}
}

// Table is a table between a heading and notes on it.
type Table struct {
	display.Table
	Heading string
	Notes   []string
}

// Figure is a picture with the words that say how to read it.
type Figure struct {
	*plots.Figure
	Name    string // of its CSV file, without the ending
	Title   string
	Caption string
}

//go:embed page.html
var source string

var page = template.Must(template.New("page").Funcs(template.FuncMap{"svg": svg, "csv": csv}).Parse(source))

// Write writes the page.
func (p Page) Write(w io.Writer) error { return page.Execute(w, p) }

// svg may be trusted as markup, since plots escapes every name.
func svg(f *plots.Figure) (template.HTML, error) {
	var b strings.Builder
	err := f.Write(&b, "svg")
	return template.HTML(b.String()), err //nolint:gosec // see above
}

// csv is a link that holds a figure's numbers.
func csv(f *plots.Figure) (template.URL, error) {
	var b strings.Builder
	err := f.Write(&b, "csv")
	return template.URL("data:text/csv;charset=utf-8;base64," + base64.StdEncoding.EncodeToString([]byte(b.String()))), err //nolint:gosec // base64 only
}

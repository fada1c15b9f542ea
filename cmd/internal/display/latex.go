package display

import (
	"math"
	"strconv"
	"strings"
)

// MarkLeast marks as best, in each column but the first, the cells that begin with
// the least number. Cells that read alike are all marked, unless none is left unmarked.
func (t *Table) MarkLeast() {
	t.best = map[[2]int]bool{}
	for column := 1; column < len(t.Header); column++ {
		values, least, greatest := map[int]float64{}, math.Inf(1), math.Inf(-1)
		for i, row := range t.Rows {
			first, _, _ := strings.Cut(row[column], " ")
			if v, err := strconv.ParseFloat(strings.TrimRight(first, "%*‡"), 64); err == nil {
				values[i], least, greatest = v, min(least, v), max(greatest, v)
			}
		}
		for i, v := range values {
			t.best[[2]int{i, column}] = v == least && least < greatest
		}
	}
}

// LaTeX lays the table out as a float in the style of booktabs, with the best in bold.
func (t Table) LaTeX(caption string) string {
	var b strings.Builder
	line := func(index int, row []string) {
		cells := make([]string, len(t.Header))
		for i, cell := range row {
			cells[i] = escapeLaTeX(cell)
			if t.best[[2]int{index, i}] {
				cells[i] = `\textbf{` + cells[i] + `}`
			}
		}
		b.WriteString(strings.Join(cells, " & ") + ` \\` + "\n")
	}
	b.WriteString("% needs \\usepackage{booktabs}\n\\begin{table}\n\\centering\n\\caption{" + escapeLaTeX(caption) + "}\n")
	b.WriteString("\\footnotesize\\setlength{\\tabcolsep}{4pt}\n\\begin{tabular}{l" + strings.Repeat("r", len(t.Header)-1) + "}\n\\toprule\n")
	line(-1, t.Header)
	b.WriteString("\\midrule\n")
	for i, row := range t.Rows {
		line(i, row)
	}
	if len(t.Foot) > 0 {
		b.WriteString("\\midrule\n")
	}
	for _, row := range t.Foot {
		line(-1, row)
	}
	b.WriteString("\\bottomrule\n\\end{tabular}\n\\end{table}\n")
	return b.String()
}

var latexEscapes = func() *strings.Replacer {
	pairs := []string{
		`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `_`, `\_`, `%`, `\%`,
		`^`, `\textasciicircum{}`, `~`, `\textasciitilde{}`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
		"`", `\textasciigrave{}`, `"`, `''`, `--`, `-{}-{}`, `±`, `$\pm$`, `†`, `$^\dagger$`, `‡`, `$^\ddagger$`, "\uFFFD", `?`,
		`[`, `{[}`, `]`, `{]}`, `*`, `{*}`, // the \\ that ends the row before would take these as its options
	}
	// pdfLaTeX has no Greek in text, and names such as ε-greedy are common.
	names := strings.Fields("alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi omega")
	for i, letter := range []rune("αβγδεζηθικλμνξπρστυφχψω") {
		pairs = append(pairs, string(letter), `$\`+names[i]+`$`)
	}
	return strings.NewReplacer(pairs...)
}()

// escapeLaTeX keeps a name from being read as commands.
func escapeLaTeX(s string) string { return latexEscapes.Replace(Printable(s)) }

package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/sweep"
)

// OfSweep makes the page of a study from its saved results.
func OfSweep(title string, study *sweep.Study, baselines []string) (*Page, error) {
	across, err := study.Across("")
	if err != nil {
		return nil, err
	}
	done, all := study.Done(), study.Size()
	p, st := &Page{Title: title, Verdict: across.Verdicts()}, Style{Baselines: baselines}.ofStudy(study)
	if len(done) < all {
		p.Verdict = append(p.Verdict, fmt.Sprintf("Only %d of the sweep's %d runs have finished.", len(done), all))
	}
	p.Tables = []Table{{
		Table: study.Summary(), Notes: strings.Split(strings.TrimSpace(study.Legend()), "\n"),
		Heading: display.Count(all, "run") + " in " + display.Count(len(study.Cells), "cell"),
	}}
	for _, t := range across.Tables() {
		t.Rows = append(t.Rows, t.Foot...)
		p.Tables = append(p.Tables, Table{Table: t, Heading: across.Caption()})
	}

	keys := slices.DeleteFunc(study.Varied(), func(key string) bool { return key == sweep.VariantKey })
	for _, key := range keys {
		p.figure(key, "Against "+key, barsCaption)(st.AgainstSetting(study, key))
	}
	if len(keys) == 0 {
		p.figure("compare", "Policies side by side", barsCaption)(st.Compare(across.Reports...))
	}
	if figure, err := st.SweptEnergy(study); err == nil {
		p.figure("energy", "Response against energy", "Each agent is trained at its own weight.")(figure, nil)
	}
	p.addCurves(Begun(study))

	first, err := done[0].Folder.Settings()
	if err != nil {
		return nil, err
	}
	var seeds []string
	for _, r := range study.Cells[0].Runs {
		seeds = append(seeds, fmt.Sprint(r.Seed))
	}
	swept := map[string]string{"train.seed": strings.Join(seeds, ", ")}
	for k, key := range study.Keys {
		swept[key] = strings.Join(study.Values(k), ", ")
	}
	maps.Copy(swept, study.ByVariant)
	p.Settings = listSettings(first, swept)
	for _, c := range study.Cells {
		row := Setting{Key: "command of " + c.Variant, Value: c.Command, Doc: "what trained and scored this variant", Shown: true}
		if c.Command != "" && !slices.Contains(p.Settings, row) {
			p.Settings = append(p.Settings, row)
		}
	}
	p.SettingsNote = fmt.Sprintf("Swept settings show all their values. The others are those of %s; results.csv has the rate, load and link speed of each run.", done[0].Folder)
	return p, p.err
}

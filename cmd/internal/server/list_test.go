package server

import (
	"encoding/json"
	"slices"
	"testing"
)

// list follows a query through all its pages.
func (h *harness) list(query string) (ids []string, pages int) {
	for p := (page{}); pages == 0 || p.Next != ""; pages++ {
		r := h.call("GET", "/v1/jobs?"+query+"&after="+p.Next, "")
		p = page{}
		must(h.t, json.Unmarshal(r.body, &p))
		for _, j := range p.Jobs {
			ids = append(ids, j.ID)
			if j.Plan != nil {
				h.t.Errorf("a list has the plan of %s", j.ID)
			}
		}
	}
	return ids, pages
}

func TestListing(t *testing.T) {
	h := start(t, Config{})
	var all []string
	for range 40 {
		all = append(all, h.post(named("short")).ID)
	}
	h.remove(all[0])
	h.remove(all[39])
	for _, c := range []struct {
		query string
		want  []string
		pages int
	}{
		{"", all, 1}, {"limit=1", all, 40}, {"limit=20", all, 2}, {"state=queued&limit=5", all[3:39], 8}, {"state=granted", all[1:3], 1},
		{"state=granted,released", all[:3], 1}, {"state=cancelled&state=queued", all[3:], 1}, {"state=local", nil, 1},
	} {
		if got, pages := h.list(c.query); !slices.Equal(got, c.want) || pages != c.pages {
			t.Errorf("%s gives %d jobs in %d pages, want %d in %d", c.query, len(got), pages, len(c.want), c.pages)
		}
	}
	for query, cause := range map[string]string{
		"state=running": "no state", "state=": "no state", "limit=0": "1 to 1000", "limit=1001": "1 to 1000", "after=x": `"next"`, "page=2": "state, limit and after",
	} {
		h.refused(h.call("GET", "/v1/jobs?"+query, ""), 400, "bad_request", cause)
	}
}

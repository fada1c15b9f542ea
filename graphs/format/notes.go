package format

import (
	"fmt"
	"slices"
	"strings"
)

// notes counts what the readers have to say over a whole library, so that each
// kind makes one message.
type notes []note

type note struct {
	what   string
	advice string // makes the note a doubt, which bars the library from being scored
	count  int
	places []string // the first few; one more says that there are others
}

const placesShown = 5

func (ns *notes) add(what, place string) { ns.doubt(what, place, "") }

func (ns *notes) doubt(what, place, advice string) {
	i := slices.IndexFunc(*ns, func(n note) bool { return n.what == what })
	if i < 0 {
		i, *ns = len(*ns), append(*ns, note{what: what, advice: advice})
	}
	n := &(*ns)[i]
	n.count++
	if len(n.places) <= placesShown && !slices.Contains(n.places, place) {
		n.places = append(n.places, place)
	}
}

func (n note) String() string {
	places := strings.Join(n.places[:min(len(n.places), placesShown)], ", ")
	if len(n.places) > placesShown {
		places += " and others"
	}
	return strings.TrimSuffix(fmt.Sprintf("%s: %d (%s); %s", n.what, n.count, places, n.advice), "; ")
}

package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/datafile"
)

var (
	errUnknownFormat = errors.New("not a graph in a known format (native JSON, WfFormat, DAX, DOT, STG, TGFF, SAGA JSON, node-link JSON, Alibaba batch_task.csv)")
	errOtherJSON     = errors.New(`the JSON holds no graph: it has no "tasks" (native), "workflow" (WfFormat), "task_graph" (SAGA) or "nodes" with edges (node-link)`)

	jsonStart     = regexp.MustCompile(`^\s*(\{\s*["}]|\[\s*[{\]])`)
	namesGraphKey = regexp.MustCompile(`"(tasks|edges|work|workflow|task_graph|directed)"\s*:`)
	workKey       = regexp.MustCompile(`"work"\s*:\s*\d`)
)

type reader func(text []byte, src *source) ([]*graphs.Graph, error)

// read tells the format by content, and gives valid graphs.
func read(text []byte, src *source) ([]*graphs.Graph, error) {
	switch root := xmlRoot(text); {
	case len(bytes.TrimSpace(text)) == 0:
		return nil, fmt.Errorf("the file is empty, so %w", errUnknownFormat)
	case jsonStart.Match(text):
		return readJSON(text, src)
	case root == "adag":
		return readDAX(text, src)
	case root == "graphml":
		return nil, &notReadError{"GraphML", viaNetworkx}
	case isTGFF(text):
		return readTGFF(text, src)
	case isDOT(text):
		return readDOT(text, src)
	case isSTG(text):
		library, err := readSTG(text, src)
		if err != nil && isMatrix(text) { // which may start with its size too
			err = errMatrix
		}
		return library, err
	case isAlibaba(text):
		return readAlibaba(text, src)
	}
	foreign := notRead(text)
	if foreign == nil && src.claimsGraph() {
		// The content is damaged. The reader that the name points to can best say how.
		byEnding := map[string]reader{".json": readJSON, ".dax": readDAX, ".dot": readDOT, ".gv": readDOT, ".stg": readSTG, ".tgff": readTGFF}
		return byEnding[src.ending()](text, src)
	}
	return nil, cmp.Or(foreign, errUnknownFormat)
}

// present notes that a key is there, without keeping its value.
type present bool

func (p *present) UnmarshalJSON([]byte) error {
	*p = true
	return nil
}

// topKeys tell the JSON formats apart.
type topKeys struct {
	Tasks, Edges, Dependencies, Workflow          present
	Graph, Nodes, Links, Adjacency, Pegasus, Jobs present
	TaskGraph                                     present `json:"task_graph"`
}

func readJSON(text []byte, src *source) ([]*graphs.Graph, error) {
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) {
		return readArray(text, src)
	}
	var has topKeys
	if err := datafile.DecodeJSON(text, &has); err != nil {
		if src.ending() != ".json" && !namesGraphKey.Match(text) {
			return nil, errUnknownFormat // JSON Lines of a log, say
		}
		return nil, err
	}
	switch {
	case bool(has.Workflow):
		return readWfFormat(text, src)
	case bool(has.TaskGraph || has.Tasks && has.Dependencies && !has.Edges):
		return readSAGA(text, src)
	case bool(has.Nodes && has.Adjacency):
		return nil, &notReadError{"networkx's adjacency JSON", viaNetworkx}
	case bool(!has.Tasks && (has.Graph && !has.Nodes && !has.Edges || has.Nodes && (has.Links || has.Edges))):
		return readNodeLink(text, src)
	case bool(has.Pegasus && has.Jobs):
		return nil, &notReadError{"Pegasus 5 JSON", errPegasus5.advice}
	case bool(has.Tasks || has.Edges) || workKey.Match(text): // the latter, for a mistyped "tasks"
		return readNative(text, src)
	case isMatrix(text):
		return nil, errMatrix
	}
	return nil, errOtherJSON
}

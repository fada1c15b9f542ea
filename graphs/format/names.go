package format

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/allot-rl/allot/graphs"
)

// makeNamesDistinct renames graphs that share a name: first by the folders that
// tell their files apart ("50/rand0000"), then by number ("app#2"). A graph whose
// name was its own keeps it, and no name depends on the working folder.
func makeNamesDistinct(library []*graphs.Graph, origins []string) {
	holders := make(map[string][]int)
	for i, g := range library {
		holders[g.Name] = append(holders[g.Name], i)
	}
	taken := make(map[string]bool)
	var shared [][]int
	for i, g := range library {
		if group := holders[g.Name]; len(group) == 1 {
			taken[g.Name] = true
		} else if group[0] == i {
			shared = append(shared, group)
		}
	}
	copies := make(map[string]int)
	for _, group := range shared {
		for k, folder := range distinctFolders(group, origins) {
			g := library[group[k]]
			if folder != "" {
				g.Name = strings.ToValidUTF8(folder, "\uFFFD") + "/" + g.Name
			}
			for base := g.Name; taken[g.Name]; {
				copies[base]++
				g.Name = fmt.Sprintf("%s#%d", base, copies[base]+1)
			}
			taken[g.Name] = true
		}
	}
}

// distinctFolders gives each graph's folder without the start and end that all share.
func distinctFolders(group []int, origins []string) []string {
	folders := make([][]string, len(group))
	for k, i := range group {
		folders[k] = strings.Split(filepath.ToSlash(filepath.Dir(absolute(origins[i]))), "/")
	}
	for range 2 {
		for !slices.ContainsFunc(folders, func(f []string) bool { return len(f) == 0 || f[0] != folders[0][0] }) {
			for k := range folders {
				folders[k] = folders[k][1:]
			}
		}
		for _, f := range folders {
			slices.Reverse(f)
		}
	}
	joined := make([]string, len(group))
	for k, f := range folders {
		joined[k] = path.Join(f...)
	}
	return joined
}

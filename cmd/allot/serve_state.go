package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/server"
)

// namedState is the file that --state names, or "".
func (o *serveOptions) namedState() string {
	if o.state == "none" {
		return ""
	}
	return o.state
}

// findState sets the state file, and counts its jobs. The server must have its port.
func (o *serveOptions) findState(ctx context.Context, s streams, address *net.TCPAddr, paths []string) (server.Saved, error) {
	o.config.State = o.namedState()
	if o.state == "" {
		dir, err := makeStateDir()
		if err != nil {
			return server.Saved{}, fmt.Errorf("there is no folder to keep the jobs in: %w; give --state a file, or none", err)
		}
		o.config.State = filepath.Join(dir, o.stateName(address, paths))
		if address.Port != 0 {
			warnOfJobsLeft(ctx, s, o.config.State, address.Port)
		}
	}
	return server.ReadSaved(ctx, o.config.State)
}

func makeStateDir() (string, error) {
	base := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(base) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		base = filepath.Join(home, ".local", "state")
	}
	dir := filepath.Join(base, "allot")
	return dir, os.MkdirAll(dir, 0o700)
}

// stateName follows from the command's words alone, so that neither an edited file nor an
// upgrade loses the jobs. The formula is part of the stored format. A port tells a pool from
// others, so there another run or --set changes only how the same pool is served.
func (o *serveOptions) stateName(address *net.TCPAddr, paths []string) string {
	words := slices.Concat([]string{address.String(), o.Preset}, absolutePaths(o.Configs), absolutePaths(o.Graphs))
	if address.Port == 0 {
		words = slices.Concat(words, absolutePaths(paths), o.Sets)
	}
	sum := sha256.Sum256([]byte(strings.Join(words, "\x00")))
	return fmt.Sprintf("port-%d-%x.db", address.Port, sum[:8])
}

func absolutePaths(paths []string) (whole []string) {
	for _, path := range paths {
		whole = append(whole, absolute(path))
	}
	return whole
}

// warnOfJobsLeft names the other default files of a port whose clients may still be at work.
func warnOfJobsLeft(ctx context.Context, s streams, own string, port int) {
	dir := filepath.Dir(own)
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		path := filepath.Join(dir, file.Name())
		if path == own || !strings.HasPrefix(file.Name(), fmt.Sprintf("port-%d-", port)) {
			continue
		}
		if saved, _ := server.ReadSaved(ctx, path); saved.Live > 0 {
			s.console.Warnf("a server of another scenario on this port left %s under lease; if this is the same pool, start again with --state %s",
				display.Count(saved.Live, "job"), console.Quote(path))
		}
	}
}

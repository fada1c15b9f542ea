// Package console tells the user what is going on: notes, warnings and
// progress. Results are not its business.
package console

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// Console is safe for concurrent use.
type Console struct {
	mu       sync.Mutex
	w        io.Writer
	terminal bool
	warned   map[string]bool
	bar      *progressbar.ProgressBar // the one on screen
}

// New returns a console that writes to w, with bars if w is a terminal.
func New(w io.Writer) *Console {
	f, ok := w.(*os.File)
	return &Console{w: w, terminal: ok && term.IsTerminal(int(f.Fd())), warned: map[string]bool{}}
}

// Notef writes a line.
func (c *Console) Notef(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar != nil {
		_ = c.bar.Clear()
	}
	_, _ = fmt.Fprintf(c.w, format+"\n", args...)
}

// Warn writes a warning, unless it has been written before.
func (c *Console) Warn(text string) {
	c.mu.Lock()
	again := c.warned[text]
	c.warned[text] = true
	c.mu.Unlock()
	if !again {
		c.Notef("warning: %s", text)
	}
}

// Warnf is Warn with a format.
func (c *Console) Warnf(format string, args ...any) { c.Warn(fmt.Sprintf(format, args...)) }

// Progress shows how far one job is: as a bar on a terminal, and elsewhere as a
// line now and then. A job that is quickly done shows nothing.
type Progress struct {
	console *Console
	label   string
	began   time.Time
	first   int // what was done before the job began
	quiet   time.Duration
	percent bool
	shown   time.Time
	bar     *progressbar.ProgressBar
}

// Progress returns the display for a job.
func (c *Console) Progress(label string) *Progress {
	return &Progress{console: c, label: label, quiet: 700 * time.Millisecond}
}

// AtOnce makes p show even a job that is quickly done.
func (p *Progress) AtOnce() *Progress {
	p.quiet = 0
	return p
}

// InPercent makes p's lines give a share, for a job that has no natural count.
func (p *Progress) InPercent() *Progress {
	p.percent = true
	return p
}

// Count is Set without a status.
func (p *Progress) Count(done, total int) { p.Set(done, total, "") }

// Set says how much is done. Once all is, p may be used for another job.
func (p *Progress) Set(done, total int, status string) {
	c := p.console
	c.mu.Lock()
	defer c.mu.Unlock()
	if p.began.IsZero() {
		p.began, p.first = time.Now(), done
	}
	elapsed := time.Since(p.began)
	if elapsed >= p.quiet {
		if status != "" {
			status = ", " + status
		}
		if done > p.first && done < total {
			left := time.Duration(float64(elapsed) * float64(total-done) / float64(done-p.first))
			status += fmt.Sprintf(", %v left", left.Round(time.Second))
		}
		if c.terminal {
			p.draw(done, total, status)
		} else if done >= total || time.Since(p.shown) >= min(max(elapsed/10, time.Second), time.Minute) {
			p.shown = time.Now()
			count := fmt.Sprintf("%d of %d", done, total)
			if p.percent {
				count = fmt.Sprintf("%d%%", 100*done/max(total, 1))
			}
			_, _ = fmt.Fprintf(c.w, "%s: %s%s\n", p.label, count, status)
		}
	}
	if done >= total {
		p.end()
	}
}

func (p *Progress) draw(done, total int, status string) {
	if p.bar == nil {
		p.bar = progressbar.NewOptions(max(total, 1),
			progressbar.OptionSetWriter(p.console.w), progressbar.OptionSetWidth(20),
			progressbar.OptionThrottle(80*time.Millisecond), progressbar.OptionClearOnFinish(),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionShowDescriptionAtLineEnd())
		p.console.bar = p.bar
	}
	p.bar.Describe(p.label + status)
	_ = p.bar.Set(done)
}

// Close takes an unfinished bar off the screen.
func (p *Progress) Close() {
	p.console.mu.Lock()
	defer p.console.mu.Unlock()
	p.end()
}

func (p *Progress) end() {
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar, p.console.bar = nil, nil
	}
	p.began = time.Time{}
}

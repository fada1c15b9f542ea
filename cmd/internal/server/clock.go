package server

import "time"

// systemClock starts at Unix time and then follows the monotonic clock, so that
// setting the date while the server runs ends no lease.
func systemClock() func() float64 {
	start := time.Now()
	unix := float64(start.UnixMicro()) / 1e6
	return func() float64 { return unix + time.Since(start).Seconds() }
}

// steadyClock never goes back: where its source does, it goes on from the last
// time that it told, at the source's pace.
type steadyClock struct {
	source      func() float64
	last, ahead float64
}

func (c *steadyClock) now() float64 {
	t := c.source()
	if t+c.ahead < c.last {
		c.ahead = c.last - t
	}
	c.last = max(c.last, t+c.ahead)
	return c.last
}

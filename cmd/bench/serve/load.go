package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// load is the clients of one server.
type load struct {
	url     string
	graphs  []string
	sites   []string // none when the server decides at the head
	clients int
	web     http.Client
}

func newLoad(ctx context.Context, url string, graphs []string, clients int) (*load, error) {
	l := &load{url: url, graphs: graphs, clients: clients, web: http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}}
	answer, err := l.call(ctx, http.MethodGet, "/v1/statistics", "", "")
	if err != nil {
		return nil, err
	}
	var statistics struct{ Sites []struct{ Name string } }
	err = json.Unmarshal(answer, &statistics)
	for _, site := range statistics.Sites {
		l.sites = append(l.sites, site.Name)
	}
	return l, err
}

// request gives each job its own device and links, from a quarter to four times the nominal 1.
func (l *load) request(number int) string {
	fields := map[string]any{"graph": l.graphs[number%len(l.graphs)]}
	if l.sites != nil {
		rng, links := rand.New(rand.NewPCG(1, uint64(number))), map[string]float64{}
		draw := func() float64 { return math.Exp2(4*rng.Float64() - 2) }
		for _, site := range l.sites {
			links[site] = draw()
		}
		fields["device_speed"], fields["link_factors"] = draw(), links
	}
	body, _ := json.Marshal(fields)
	return string(body)
}

// run plays the jobs numbered from up to to, and returns how long each took to be granted or sent to its device.
func (l *load) run(ctx context.Context, from, to int) ([]time.Duration, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	waits := make([]time.Duration, to-from)
	var taken atomic.Int64
	var all sync.WaitGroup
	for range l.clients {
		all.Go(func() {
			for i := int(taken.Add(1)) - 1; i < len(waits) && ctx.Err() == nil; i = int(taken.Add(1)) - 1 {
				wait, err := l.job(ctx, from+i)
				if err != nil {
					fail(err)
				}
				waits[i] = wait
			}
		})
	}
	all.Wait()
	return waits, context.Cause(ctx)
}

func (l *load) job(ctx context.Context, number int) (wait time.Duration, err error) {
	var job struct {
		ID, State   string
		Version     int
		SubmittedAt float64 `json:"submitted_at"`
		ReadyAt     float64 `json:"ready_at"`
	}
	call := func(method, path, key, body string) error {
		answer, err := l.call(ctx, method, path, key, body)
		if err != nil {
			return err
		}
		return json.Unmarshal(answer, &job)
	}
	began := time.Now()
	err = call(http.MethodPost, "/v1/jobs", strconv.Itoa(number), l.request(number))
	if err == nil && job.State == "local" {
		return time.Since(began), nil
	}
	if err == nil && job.State == "queued" && job.ReadyAt > job.SubmittedAt {
		err = call(http.MethodPost, "/v1/jobs/"+job.ID+"/ready", "", "")
	}
	for err == nil && job.State == "queued" {
		err = call(http.MethodGet, fmt.Sprintf("/v1/jobs/%s?after_version=%d&wait=30s", job.ID, job.Version), "", "")
	}
	wait = time.Since(began)
	if err == nil {
		err = call(http.MethodDelete, "/v1/jobs/"+job.ID, "", "")
	}
	if err == nil && job.State != "released" {
		err = fmt.Errorf("job %d ended as %s", number, job.State)
	}
	return wait, err
}

func (l *load) call(ctx context.Context, method, path, key, body string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, l.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	if key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	answer, err := l.web.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = answer.Body.Close() }()
	text, err := io.ReadAll(answer.Body)
	if err == nil && answer.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s %s", method, path, answer.Status, text)
	}
	return text, err
}

// metrics reads the server's, by name and labels.
func (l *load) metrics(ctx context.Context) (map[string]float64, error) {
	text, err := l.call(ctx, http.MethodGet, "/metrics", "", "")
	values := map[string]float64{}
	for line := range strings.Lines(string(text)) {
		name, number, _ := strings.Cut(strings.TrimSpace(line), " ")
		if value, err := strconv.ParseFloat(number, 64); err == nil {
			values[name] = value
		}
	}
	return values, err
}

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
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
	clients int
	web     http.Client
}

func newLoad(url string, graphs []string, clients int) *load {
	return &load{url, graphs, clients, http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}}
}

// run plays the jobs numbered from up to to, and returns how long each took to be granted.
func (l *load) run(ctx context.Context, from, to int) ([]time.Duration, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	waits := make([]time.Duration, to-from)
	var taken atomic.Int64
	var all sync.WaitGroup
	for range l.clients {
		all.Go(func() {
			for i := int(taken.Add(1)) - 1; i < len(waits) && ctx.Err() == nil; i = int(taken.Add(1)) - 1 {
				var err error
				if waits[i], err = l.job(ctx, from+i); err != nil {
					fail(err)
				}
			}
		})
	}
	all.Wait()
	return waits, context.Cause(ctx)
}

func (l *load) job(ctx context.Context, number int) (wait time.Duration, err error) {
	var job struct {
		ID, State string
		Version   int
	}
	call := func(method, path, key, body string) error {
		answer, err := l.call(ctx, method, path, key, body)
		if err != nil {
			return err
		}
		return json.Unmarshal(answer, &job)
	}
	name, _ := json.Marshal(l.graphs[number%len(l.graphs)])
	began := time.Now()
	err = call(http.MethodPost, "/v1/jobs", strconv.Itoa(number), `{"graph":`+string(name)+`}`)
	for err == nil && job.State == "queued" {
		err = call(http.MethodGet, fmt.Sprintf("/v1/jobs/%s?after_version=%d&wait=30s", job.ID, job.Version), "", "")
	}
	if wait = time.Since(began); err == nil {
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

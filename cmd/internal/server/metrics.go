package server

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/env"
)

type metrics struct {
	registry *prometheus.Registry

	decision, commit, wait                    prometheus.Observer
	jobs, refusals, reloads                   *prometheus.CounterVec
	unloggedArrivals, unloggedOutcomes        prometheus.Counter
	freeCores, freeBandwidth, queued, running prometheus.Gauge

	siteWait                                                  *prometheus.HistogramVec
	siteFreeCores, siteFreeBandwidth, siteQueued, siteRunning *prometheus.GaugeVec
}

// The values of the labels of allot_reloads_total.
const (
	reloadPolicy, reloadCertificate = "policy", "certificate"
	reloadOK, reloadFailed          = "ok", "failed"
)

func newMetrics(sc *env.Scenario) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	histograms := func(name, help string, least, factor float64, labels ...string) *prometheus.HistogramVec {
		return with.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(least, factor, 16)}, labels)
	}
	counters := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	gauges := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return with.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	}
	m := &metrics{
		registry: registry,
		decision: histograms("allot_decision_seconds", "Time that the policy took to choose a grant.", 1e-6, 2).WithLabelValues(),
		commit:   histograms("allot_commit_seconds", "Time that saving one group of changes took.", 1e-4, 2).WithLabelValues(),
		wait:     histograms("allot_wait_seconds", "Time from a job's submission to its grant.", 1e-3, 3).WithLabelValues(),

		jobs:             counters("allot_jobs_total", "Jobs that have entered a state.", "state"),
		refusals:         counters("allot_errors_total", "Requests that were answered with an error.", "code"),
		reloads:          counters("allot_reloads_total", "Attempts to load the policy or the certificate again.", "part", "result"),
		unloggedArrivals: counters("allot_unlogged_arrivals_total", "Arrivals that could not be written to the log.").WithLabelValues(),
		unloggedOutcomes: counters("allot_unlogged_outcomes_total", "Outcomes that could not be written to the log.").WithLabelValues(),

		freeCores:     gauges("allot_free_cores", "Cores that are in the pool.").WithLabelValues(),
		freeBandwidth: gauges("allot_free_bandwidth", "Units of bandwidth that are in the pool.").WithLabelValues(),
		queued:        gauges("allot_queued_jobs", "Jobs that wait for a grant.").WithLabelValues(),
		running:       gauges("allot_running_jobs", "Jobs that hold a grant.").WithLabelValues(),

		siteWait:          histograms("allot_site_wait_seconds", "Time from a job's being ready to its grant.", 1e-3, 3, "site"),
		siteFreeCores:     gauges("allot_site_free_cores", "Cores that are in a site's pool.", "site"),
		siteFreeBandwidth: gauges("allot_site_free_bandwidth", "Units of bandwidth that are in a site's pool.", "site"),
		siteQueued:        gauges("allot_site_queued_jobs", "Jobs that wait for a grant at a site.", "site"),
		siteRunning:       gauges("allot_site_running_jobs", "Jobs that hold a grant at a site.", "site"),
	}
	// Every count shows from 0 on, or increase() would miss its first event.
	for _, state := range jobStates {
		m.jobs.WithLabelValues(string(state))
	}
	for _, code := range errorCodes {
		m.refusals.WithLabelValues(code)
	}
	for _, part := range [...]string{reloadPolicy, reloadCertificate} {
		m.reloads.WithLabelValues(part, reloadOK)
		m.reloads.WithLabelValues(part, reloadFailed)
	}
	if model.GrantsOf(sc.Settings()).Books() {
		for _, at := range sc.Sites() {
			m.siteWait.WithLabelValues(at.Name)
		}
	}
	return m
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

func (m *metrics) granted(j *job) {
	m.wait.Observe(j.GrantedAt - j.SubmittedAt)
	if j.Site != "" {
		m.siteWait.WithLabelValues(j.Site).Observe(max(j.GrantedAt-j.ReadyAt, 0))
	}
}

func (m *metrics) reloaded(part string, err error) {
	result := reloadOK
	if err != nil {
		result = reloadFailed
	}
	m.reloads.WithLabelValues(part, result).Inc()
}

// update shows a state that has been saved.
func (m *metrics) update(a *allocator, entered []jobState) {
	for _, state := range entered {
		m.jobs.WithLabelValues(string(state)).Inc()
	}
	all, sites := a.usage()
	m.freeCores.Set(float64(all.FreeCores))
	m.freeBandwidth.Set(float64(all.FreeBandwidth))
	m.queued.Set(float64(all.Queued))
	m.running.Set(float64(len(a.live) - all.Queued))
	for _, at := range sites {
		m.siteFreeCores.WithLabelValues(at.Name).Set(float64(at.FreeCores))
		m.siteFreeBandwidth.WithLabelValues(at.Name).Set(float64(at.FreeBandwidth))
		m.siteQueued.WithLabelValues(at.Name).Set(float64(at.Queued))
		m.siteRunning.WithLabelValues(at.Name).Set(float64(at.Running))
	}
}

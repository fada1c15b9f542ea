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

	decision, commit, wait             prometheus.Observer
	siteWait                           *prometheus.HistogramVec
	jobs, refusals, reloads            *prometheus.CounterVec
	unloggedArrivals, unloggedOutcomes prometheus.Counter
	all, bySite                        usageGauges
}

type usageGauges struct{ freeCores, freeBandwidth, queued, running *prometheus.GaugeVec }

func (g usageGauges) set(u usage, running int, labels ...string) {
	g.freeCores.WithLabelValues(labels...).Set(float64(u.FreeCores))
	g.freeBandwidth.WithLabelValues(labels...).Set(float64(u.FreeBandwidth))
	g.queued.WithLabelValues(labels...).Set(float64(u.Queued))
	g.running.WithLabelValues(labels...).Set(float64(running))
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
	gauges := func(prefix, where string, labels ...string) usageGauges {
		gauge := func(name, help string) *prometheus.GaugeVec {
			return with.NewGaugeVec(prometheus.GaugeOpts{Name: prefix + name, Help: help + where}, labels)
		}
		return usageGauges{
			gauge("free_cores", "Cores that are free"), gauge("free_bandwidth", "Units of bandwidth that are free"),
			gauge("queued_jobs", "Jobs that wait for a grant"), gauge("running_jobs", "Jobs that hold a grant"),
		}
	}
	m := &metrics{
		registry: registry,
		decision: histograms("allot_decision_seconds", "Time that the policy took to choose a grant.", 1e-6, 2).WithLabelValues(),
		commit:   histograms("allot_commit_seconds", "Time that saving one group of changes took.", 1e-4, 2).WithLabelValues(),
		wait:     histograms("allot_wait_seconds", "Time from a job's submission to its grant.", 1e-3, 3).WithLabelValues(),
		siteWait: histograms("allot_site_wait_seconds", "Time from a job's being ready to its grant.", 1e-3, 3, "site"),

		jobs:             counters("allot_jobs_total", "Jobs that have entered a state.", "state"),
		refusals:         counters("allot_errors_total", "Requests that were answered with an error.", "code"),
		reloads:          counters("allot_reloads_total", "Attempts to load the policy or the certificate again.", "part", "result"),
		unloggedArrivals: counters("allot_unlogged_arrivals_total", "Arrivals that could not be written to the log.").WithLabelValues(),
		unloggedOutcomes: counters("allot_unlogged_outcomes_total", "Outcomes that could not be written to the log.").WithLabelValues(),

		all:    gauges("allot_", " at all sites together."),
		bySite: gauges("allot_site_", " at a site.", "site"),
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
	if model.Of(sc.Settings()).Facts().Books {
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
	m.all.set(all, len(a.live)-all.Queued)
	for _, at := range sites {
		m.bySite.set(at.usage, at.Running, at.Name)
	}
}

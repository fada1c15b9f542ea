package server

import (
	"context"
	"net/http"
	"strings"
)

const healthPath = "/healthz"

type route struct {
	method, path string
	handle       http.HandlerFunc
}

// routes are those of docs/openapi.yaml.
func (s *Server) routes() []route {
	return []route{
		{http.MethodPost, "/v1/jobs", s.postJob},
		{http.MethodGet, "/v1/jobs", s.listJobs},
		{http.MethodGet, "/v1/jobs/{id}", s.getJob},
		{http.MethodDelete, "/v1/jobs/{id}", s.deleteJob},
		{http.MethodPost, "/v1/jobs/{id}/renew", s.renewJob},
		{http.MethodPost, "/v1/jobs/{id}/ready", s.readyJob},
		{http.MethodGet, "/v1/statistics", s.getStatistics},
		{http.MethodGet, "/metrics", s.metrics.handler().ServeHTTP},
		{http.MethodGet, healthPath, s.getHealth},
	}
}

// newRouter adds handlers for what matches no route, where ServeMux would answer in plain text.
func (s *Server) newRouter() *http.ServeMux {
	mux, methods := http.NewServeMux(), map[string][]string{}
	for _, r := range s.routes() {
		mux.Handle(r.method+" "+r.path, r.handle)
		methods[r.path] = append(methods[r.path], r.method)
	}
	for path, allowed := range methods {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Allow", strings.Join(allowed, ", "))
			s.answer(w, 0, nil, refuse(http.StatusMethodNotAllowed, "wrong_method", "%s takes %s, not %.20s", path, strings.Join(allowed, " or "), r.Method))
		})
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.answer(w, 0, nil, refuse(http.StatusNotFound, "no_such_route", "there is no route %.80q; jobs are at /v1/jobs", r.URL.Path))
	})
	return mux
}

// ServeHTTP answers one request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := s.guard(w, r); err != nil {
		s.answer(w, 0, nil, err)
		return
	}
	s.router.ServeHTTP(w, r)
}

func (s *Server) postJob(w http.ResponseWriter, r *http.Request) {
	view, made, err := s.submit(r)
	status := http.StatusOK
	if made {
		status = http.StatusCreated
	}
	if err == nil {
		w.Header().Set("Location", "/v1/jobs/"+view.ID)
	}
	s.answer(w, status, view, err)
}

func (s *Server) submit(r *http.Request) (view jobView, made bool, err error) {
	key, err := readKey(r)
	if err != nil {
		return view, false, err
	}
	asked, err := readJobRequest(r)
	if err != nil {
		return view, false, err
	}
	sub := submission{key: key, client: asked.client, graph: s.catalog.known(asked)}
	if key != "" {
		sub.digest = asked.digest()
	}
	try := func(a *allocator) error {
		j, err := a.admit(sub, s.draining.Load())
		if made = j == nil && err == nil && sub.graph != nil; made {
			j = a.submit(sub)
		}
		if j != nil {
			view = j.view(a.now)
		}
		return err
	}
	// The first try spares a retry, or a job for which there is no room, the planning.
	if err = s.do(try); err != nil || view.ID != "" {
		return view, made, err
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(s.leaving, cancel)()
	if sub.graph, err = s.catalog.unknown(ctx, asked); err == nil {
		err = s.do(try)
	}
	return view, made, err
}

func (s *Server) getJob(w http.ResponseWriter, r *http.Request) {
	var view jobView
	after, wait, err := readWait(r)
	if err == nil {
		view, err = s.awaitJob(r.Context(), r.PathValue("id"), after, wait)
	}
	s.answer(w, http.StatusOK, view, err)
}

func (s *Server) deleteJob(w http.ResponseWriter, r *http.Request) {
	view, err := s.withJob(r.PathValue("id"), (*allocator).remove)
	s.answer(w, http.StatusOK, view, err)
}

func (s *Server) renewJob(w http.ResponseWriter, r *http.Request) {
	view, err := s.withJob(r.PathValue("id"), (*allocator).renew)
	s.answer(w, http.StatusOK, view, err)
}

func (s *Server) readyJob(w http.ResponseWriter, r *http.Request) {
	var view jobView
	in, err := readReady(r)
	if err == nil {
		view, err = s.withJob(r.PathValue("id"), func(a *allocator, j *job) error { return a.ready(j, in) })
	}
	s.answer(w, http.StatusOK, view, err)
}

func (s *Server) listJobs(w http.ResponseWriter, r *http.Request) {
	var jobs page
	asked, err := readListing(r)
	if err == nil {
		err = s.do(func(a *allocator) error {
			jobs = a.list(asked)
			return nil
		})
	}
	s.answer(w, http.StatusOK, jobs, err)
}

func (s *Server) getStatistics(w http.ResponseWriter, _ *http.Request) {
	var stats statistics
	err := s.do(func(a *allocator) error {
		stats = a.statistics()
		return nil
	})
	s.answer(w, http.StatusOK, stats, err)
}

// getHealth goes through the loop, so that a disk that hangs shows.
func (s *Server) getHealth(w http.ResponseWriter, _ *http.Request) {
	err := s.do(func(*allocator) error {
		if s.draining.Load() {
			return errDraining
		}
		return nil
	})
	s.answer(w, http.StatusOK, map[string]string{"status": "ok"}, err)
}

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
		{http.MethodGet, "/v1/jobs", s.inJSON(s.listJobs)},
		{http.MethodGet, "/v1/jobs/{id}", s.inJSON(s.getJob)},
		{http.MethodDelete, "/v1/jobs/{id}", s.inJSON(s.deleteJob)},
		{http.MethodPost, "/v1/jobs/{id}/renew", s.inJSON(s.renewJob)},
		{http.MethodPost, "/v1/jobs/{id}/ready", s.inJSON(s.readyJob)},
		{http.MethodGet, "/v1/statistics", s.inJSON(s.getStatistics)},
		{http.MethodGet, "/metrics", s.metrics.handler().ServeHTTP},
		{http.MethodGet, healthPath, s.inJSON(s.getHealth)},
	}
}

func (s *Server) inJSON(handle func(*http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := handle(r)
		s.answer(w, http.StatusOK, body, err)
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
	sub := submission{key: key, client: asked.client}
	e, kind, unknown := s.catalog.find(asked)
	if unknown == nil {
		sub.graph = e.planned(kind)
	}
	if key != "" {
		sub.digest = asked.digest()
	}
	try := func(a *allocator) error {
		j, err := a.admit(sub, s.draining.Load())
		if j == nil && err == nil && sub.graph != nil {
			j, made = a.submit(sub), true
		}
		if j != nil {
			view = j.view(a.now)
		}
		return err
	}
	// The first try spares a retry, or a job for which there is no room, the planning.
	// A retry gets its job even if the library has lost its graph.
	if err := s.do(try); err != nil || view.ID != "" {
		return view, made, err
	}
	if unknown != nil {
		return view, false, unknown
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(s.leaving, cancel)()
	sub.graph, err = s.catalog.planWithinLimits(ctx, e, kind)
	if err == nil {
		err = s.do(try)
	}
	return view, made, err
}

func (s *Server) getJob(r *http.Request) (any, error) {
	after, wait, err := readWait(r)
	if err != nil {
		return nil, err
	}
	return s.awaitJob(r.Context(), r.PathValue("id"), after, wait)
}

func (s *Server) deleteJob(r *http.Request) (any, error) {
	return s.withJob(r.PathValue("id"), (*allocator).remove)
}

func (s *Server) renewJob(r *http.Request) (any, error) {
	return s.withJob(r.PathValue("id"), (*allocator).renew)
}

func (s *Server) readyJob(r *http.Request) (any, error) {
	in, err := readReady(r)
	if err != nil {
		return nil, err
	}
	return s.withJob(r.PathValue("id"), func(a *allocator, j *job) error { return a.ready(j, in) })
}

func (s *Server) listJobs(r *http.Request) (any, error) {
	asked, err := readListing(r)
	if err != nil {
		return nil, err
	}
	return ask(s, func(a *allocator) page { return a.list(asked) })
}

func (s *Server) getStatistics(*http.Request) (any, error) { return ask(s, (*allocator).statistics) }

// getHealth goes through the loop, so that a disk that hangs shows.
func (s *Server) getHealth(*http.Request) (any, error) {
	draining, err := ask(s, func(*allocator) bool { return s.draining.Load() })
	if draining && err == nil {
		err = errDraining
	}
	return map[string]string{"status": "ok"}, err
}

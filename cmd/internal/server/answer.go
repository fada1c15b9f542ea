package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// refusal is an error as clients see it.
type refusal struct {
	status  int
	Message string `json:"error"`
	Code    string `json:"code"`
}

func (r *refusal) Error() string { return r.Message }

func refuse(status int, code, format string, args ...any) error {
	return &refusal{status, fmt.Sprintf(format, args...), code}
}

// errorCodes are all that refusals have.
var errorCodes = []string{
	"bad_graph", "bad_request", "body_too_large", "draining", "forbidden", "graph_too_large", "internal", "job_ended",
	"key_reused", "no_such_graph", "no_such_job", "no_such_route", "no_such_site", "not_booked", "planner_busy", "queue_full",
	"store_failed", "too_many_waits", "too_slow", "unauthorized", "wrong_method",
}

var errDraining = refuse(http.StatusServiceUnavailable, "draining", "the server is shutting down")

// answer writes body, or err if there is one.
func (s *Server) answer(w http.ResponseWriter, status int, body any, err error) {
	h := w.Header()
	if err != nil {
		r, ok := errors.AsType[*refusal](err)
		if !ok {
			r = &refusal{http.StatusInternalServerError, err.Error(), "internal"}
		}
		status, body = r.status, r
		s.metrics.refusals.WithLabelValues(r.Code).Inc()
	}
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		h.Set("Retry-After", "1")
	}
	h.Set("Content-Type", "application/json")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "no-store")
	// Both fail only for a client that has gone, or that reads too slowly.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTime))
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

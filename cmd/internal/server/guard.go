package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

var sameOrigin = http.NewCrossOriginProtection()

// guard refuses a request that is not from a client of this server.
func (s *Server) guard(w http.ResponseWriter, r *http.Request) error {
	if r.URL.Path == healthPath {
		return nil // probes carry no token, and learn nothing of the jobs
	}
	if s.config.Token != "" {
		if hasToken(r, s.config.Token) {
			return nil
		}
		w.Header().Set("WWW-Authenticate", "Bearer")
		return refuse(http.StatusUnauthorized, "unauthorized", "the header Authorization: Bearer TOKEN is missing or has the wrong token")
	}
	// Any web page can make a browser send to loopback, under the address itself or
	// under a name of the page's own that resolves to it.
	if !isLoopbackHost(r.Host) {
		return refuse(http.StatusForbidden, "forbidden", "without a token the server answers only as localhost or a loopback address, not as %.80q", r.Host)
	}
	if sameOrigin.Check(r) != nil {
		return refuse(http.StatusForbidden, "forbidden", "without a token the server takes no requests from web pages")
	}
	return nil
}

// hasToken compares digests, so that the time taken tells nothing, not even the length.
func hasToken(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got, want := sha256.Sum256([]byte(strings.TrimSpace(given))), sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}

func isLoopbackHost(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}

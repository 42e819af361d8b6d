package rigtest

import (
	"encoding/pem"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
)

// A Server serves a folder over https on loopback: the git repositories in it
// through git http-backend, and all else as files.
type Server struct {
	*httptest.Server
	Env      []string     // makes git and curl trust the server
	Requests atomic.Int64 // how many have come
	hook     atomic.Pointer[Hook]
}

// A Hook sees each request first, and passes it to next or answers it itself.
type Hook func(w http.ResponseWriter, r *http.Request, next http.Handler)

// NewServer serves dir, and keeps its certificate there.
func NewServer(dir string) (*Server, error) {
	git, err := exec.LookPath("git")
	if err != nil {
		return nil, err
	}
	quiet := log.New(io.Discard, "", 0)
	backend := &cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Logger: quiet, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1"},
	}
	plain := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost || strings.HasPrefix(r.URL.RawQuery, "service=git-") {
			backend.ServeHTTP(w, r)
		} else {
			http.FileServer(http.Dir(dir)).ServeHTTP(w, r)
		}
	})
	s := &Server{}
	s.Intercept(nil)
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Requests.Add(1)
		if hook := *s.hook.Load(); hook != nil {
			hook(w, r, plain)
		} else {
			plain(w, r)
		}
	}))
	s.Config.ErrorLog = quiet
	s.StartTLS()
	certificate := filepath.Join(dir, "certificate.pem")
	s.Env = []string{"GIT_SSL_CAINFO=" + certificate, "CURL_CA_BUNDLE=" + certificate, "no_proxy=127.0.0.1"}
	return s, os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}), 0o644)
}

// Intercept sets the server's hook, or with nil removes it.
func (s *Server) Intercept(hook Hook) { s.hook.Store(&hook) }

// RequireLogin is a hook that admits one user.
func RequireLogin(user, password string) Hook {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if u, p, _ := r.BasicAuth(); u == user && p == password {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
	}
}

// CutShort is a hook that drops the connection in the middle of every archive
// and every git pack.
func CutShort(w http.ResponseWriter, r *http.Request, next http.Handler) {
	whole := httptest.NewRecorder()
	next.ServeHTTP(whole, r)
	maps.Copy(w.Header(), whole.Header())
	body := whole.Body.String()
	if !strings.Contains(body, "PACK") && whole.Header().Get("Last-Modified") == "" {
		_, _ = io.WriteString(w, body)
		return
	}
	_, _ = io.WriteString(w, body[:len(body)*2/3])
	_ = http.NewResponseController(w).Flush()
	panic(http.ErrAbortHandler)
}

package source

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rigger/internal/rigtest"
)

func needCurl(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("downloads need curl")
	}
}

func (w *world) loggedIn(login, rest string) string {
	return strings.Replace(w.URL, "://", "://"+login+"@", 1) + rest
}

// logArguments has each run of a program write its command line into the world.
func (w *world) logArguments(program string) {
	path, err := exec.LookPath(program)
	w.check(err)
	bin := filepath.Join(w.dir, "bin")
	w.write(filepath.Join(bin, program), fmt.Sprintf("#!/bin/sh\necho \"$*\" >>%q\nexec %q \"$@\"\n", filepath.Join(w.dir, "arguments"), path))
	w.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
}

func TestCredentialsInAURLReachTheServerAlone(t *testing.T) {
	needCurl(t)
	w := newWorld(t)
	r := w.repository()
	r.commit(files{"kit/a": "a", "other/b": "b"})
	r.git("config", "--global", "credential.helper", "store")
	w.write(filepath.Join(w.served, "kit.zip"), zipOf(t, file("a", "a")))
	w.logArguments("git")
	w.logArguments("curl")

	for login, hook := range map[string]rigtest.Hook{
		"me:hunter2%2F%22%5C$x": rigtest.RequireLogin("me", `hunter2/"\$x`),
		"hunter2-token":         rigtest.RequireLogin("hunter2-token", ""),
	} {
		w.Intercept(hook)
		w.wantFile(w.fetch(w.fetcher(), w.loggedIn(login, "/kits//kit"), ""), "other/b", "b")
		w.wantFile(w.fetch(w.fetcher(), w.loggedIn(login, "/kit.zip"), ""), "a", "a")
	}
	for rest, code := range map[string]string{"/kits": "login-failed", "/kit.zip?sig=hunter2": "fetch-failed"} {
		if p := w.refused(w.fetcher(), w.loggedIn("me:hunter2-wrong", rest), "", code, w.URL); strings.Contains(p.Error()+p.Remedy, "hunter2") {
			t.Errorf("the secret is in %v", p)
		}
	}
	w.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.RawQuery == "v=1&sig=hunter2" {
			next.ServeHTTP(w, r)
		}
	})
	pin := w.fetch(w.fetcher(), w.URL+"/kit.zip?v=1&sig=hunter2", "").Pin
	w.wantFile(w.fetch(w.offline(), w.URL+"/kit.zip?v=1", pin), "a", "a")
	w.wantNowhere("hunter2")
}

func TestTheUsersOwnLoginIsUsed(t *testing.T) {
	needCurl(t)
	w := newWorld(t)
	r := w.repository()
	r.commit(files{"a": "a"})
	w.write(filepath.Join(w.served, "kit.zip"), zipOf(t, file("a", "a")))
	w.Intercept(rigtest.RequireLogin("me", "hunter2"))
	w.refused(w.fetcher(), r.url, "", "login-failed", "credential helper")
	w.refused(w.fetcher(), w.URL+"/kit.zip", "", "fetch-failed", ".netrc")

	r.git("config", "--global", "credential.helper", "store")
	w.write(filepath.Join(w.dir, "home", ".git-credentials"), w.loggedIn("me:hunter2", "\n"))
	w.fetch(w.fetcher(), r.url, "")
	w.fetch(w.fetcher(), w.loggedIn("me", "/kits"), "")
	w.write(filepath.Join(w.dir, "home", ".netrc"), "machine 127.0.0.1 login me password hunter2\n")
	w.fetch(w.fetcher(), w.URL+"/kit.zip", "")
}

func TestOnlyAnInteractiveFetchMayPrompt(t *testing.T) {
	w := newWorld(t)
	r := w.repository()
	r.commit(files{"a": "a"})
	w.Intercept(rigtest.RequireLogin("answer", "answer"))
	w.write(filepath.Join(w.dir, "dialog"), "#!/bin/sh\necho answer\n")
	t.Setenv("SSH_ASKPASS", filepath.Join(w.dir, "dialog"))
	w.refused(w.fetcher(), r.url, "", "login-failed", "terminal prompts disabled")
	f := w.fetcher()
	f.Interactive = true
	w.wantFile(w.fetch(f, r.url, ""), "a", "a")
}

func TestSSHAddressesGoToTheUsersSSH(t *testing.T) {
	w := newWorld(t)
	r := w.repository()
	r.commit(files{"kit/a": "a"})
	w.write(filepath.Join(w.dir, "ssh"), "#!/bin/sh\nfor last; do :; done\nexec sh -c \"git ${last#git-}\"\n")
	t.Setenv("GIT_SSH_COMMAND", filepath.Join(w.dir, "ssh"))
	for _, source := range []string{"git@host.invalid:" + r.path, "ssh://git@host.invalid:2222" + r.path} {
		w.wantFile(w.fetch(w.fetcher(), source+"//kit@main", ""), "kit/a", "a")
	}
}

func TestUnsafeTransportsStayOff(t *testing.T) {
	needCurl(t)
	w := newWorld(t)
	r := w.repository()
	w.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, "http://"+r.Host+r.RequestURI, http.StatusFound)
	})
	w.refused(w.fetcher(), r.url, "", "fetch-failed", `Protocol "http"`)
	w.refused(w.fetcher(), w.URL+"/kit.zip", "", "fetch-failed", "redirects to plain http")

	r.git("config", "--global", "url.ext::true .insteadOf", w.URL)
	t.Setenv("GIT_ALLOW_PROTOCOL", "https:ext")
	w.refused(w.fetcher(), r.url, "", "fetch-failed", "transport 'ext' not allowed")
}

package doctor

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"rigger/install"
	"rigger/internal/folders"
	"rigger/internal/problem"
	"rigger/internal/version"
	"rigger/manifest"
	"rigger/surfaces"
)

// checkRuntime compares the rigger that hooks and status lines will run with this one.
func (e *exam) checkRuntime(ctx context.Context) {
	old := func(path, number, remedy string) {
		e.Warnings = append(e.Warnings, &problem.Problem{
			Code: "runtime-old", Path: path, Remedy: remedy,
			Message: fmt.Sprintf("hooks and status lines run this rigger, and its version %s is older than %s", number, version.Number),
		})
	}
	if e.session.RuntimeIsOlder() {
		old(e.session.Display(surfaces.RuntimePath), e.session.Receipt.Runtime, "run: "+e.session.Command("doctor", "--fix"))
	}
	self, _ := os.Executable()
	onPath, err := exec.LookPath("rigger")
	if !e.runsRigger || err != nil || sameFile(onPath, self) || !e.session.User && folders.Within(e.session.Root, realPath(onPath)) {
		return // a program that came with the project is not ours to run
	}
	if number := versionOf(ctx, onPath); semver.IsValid("v"+number) && semver.Compare("v"+number, "v"+version.Number) < 0 {
		old(e.display(onPath), number, "replace it with "+self+", or put that first on PATH")
	}
}

func versionOf(ctx context.Context, program string) string {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "--version")
	cmd.WaitDelay = time.Second
	out, _ := cmd.Output() // one that fails has no version to compare
	return strings.TrimPrefix(strings.TrimSpace(string(out)), "rigger version ")
}

// checkDeadClaims finds the settings that go on running for a product whose own files were deleted by hand.
func (e *exam) checkDeadClaims(all parts) {
	dead := all.where(func(p *part) bool {
		isSetting := p.Claim.Kind == manifest.KindEntry || p.Claim.Kind == manifest.KindMember
		return isSetting && p.Condition == install.Intact && p.Claim.Tenure == manifest.Owned && !p.Live()
	})
	for _, product := range dead.products() {
		left := dead.where(func(p *part) bool { return p.Product == product })
		e.Warnings = append(e.Warnings, &problem.Problem{
			Code: "dead-claim", Path: e.session.Display(left[0].Claim.Path), Product: product,
			Message: "still has " + left.describe("") + ", whose own files are all gone",
			Remedy:  fmt.Sprintf("to finish removing it, run: %s; to have it back: %s", e.session.Command("uninstall", product), e.session.Command("doctor", "--fix")),
		})
	}
}

// checkBothScopes finds the products that one host gets twice.
func (e *exam) checkBothScopes() {
	for _, name := range slices.Sorted(maps.Keys(e.session.Lock.Products)) {
		var titles []string
		for _, host := range surfaces.Hosts() {
			if other := e.other.Products[name]; other != nil && slices.Contains(other.Hosts, host.Name) && slices.Contains(e.session.Lock.Products[name].Hosts, host.Name) {
				titles = append(titles, host.Title)
			}
		}
		if titles != nil {
			e.Warnings = append(e.Warnings, &problem.Problem{
				Code: "both-scopes", Product: name, Remedy: "to have it once, run: " + e.user.Command("uninstall", name),
				Message: fmt.Sprintf("%s is installed for both you and this project, so in %s its instructions and hooks come twice, and of the rest only one copy counts", name, problem.Listed(titles)),
			})
		}
	}
}

package doctor

import (
	"bytes"
	"os"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process the parent of whatever its descendants leave
// behind, even in another session. The function that it returns ends them all.
func adoptOrphans() (end func()) {
	earlier := children() // a shell that ends in exec hands its jobs on
	if unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != nil {
		return func() {}
	}
	return func() {
		for ended := true; ended; { // the children of each come to us in turn
			ended = false
			for _, pid := range children() {
				if !slices.Contains(earlier, pid) && unix.Kill(pid, unix.SIGKILL) == nil {
					_, _ = unix.Wait4(pid, nil, 0, nil)
					ended = true
				}
			}
		}
	}
}

func children() (pids []int) {
	self := strconv.Itoa(os.Getpid())
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat") // PID (NAME) STATE PARENT ...
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 && string(fields[1]) == self {
			pids = append(pids, pid)
		}
	}
	return pids
}

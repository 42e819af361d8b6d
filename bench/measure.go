package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// A command is one thing to time.
type command struct {
	args   []string
	dir    string
	stdin  string       // a file's path, or "" for none
	says   string       // what it must print, since some exit 0 whatever happens
	before func() error // runs before each run, untimed
}

// A result is a command's median times, and the most memory that a run took.
type result struct {
	wall, cpu time.Duration
	peak      int64 // bytes; 0 where the system does not say
}

// measure runs each command once to warm the caches, and then in shuffled
// rounds, so that whatever else the machine does falls on all of them alike.
func (l *lab) measure(rounds int, commands ...command) ([]result, error) {
	walls, cpus := make([][]time.Duration, len(commands)), make([][]time.Duration, len(commands))
	results := make([]result, len(commands))
	for round := range rounds + 1 {
		for _, i := range rand.Perm(len(commands)) {
			r, err := l.runOnce(commands[i])
			if err != nil {
				return nil, err
			}
			if round > 0 {
				walls[i], cpus[i], results[i].peak = append(walls[i], r.wall), append(cpus[i], r.cpu), max(results[i].peak, r.peak)
			}
		}
	}
	for i := range results {
		results[i].wall, results[i].cpu = median(walls[i]), median(cpus[i])
	}
	return results, nil
}

// runOnce gives the command files, not pipes, so that no copying is timed with it.
func (l *lab) runOnce(c command) (result, error) {
	if c.before != nil {
		if err := c.before(); err != nil {
			return result{}, err
		}
	}
	output, err := os.Create(filepath.Join(l.dir, "output"))
	if err != nil {
		return result{}, err
	}
	defer output.Close()
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.dir, l.env, output, output
	if c.stdin != "" {
		in, err := os.Open(c.stdin)
		if err != nil {
			return result{}, err
		}
		defer in.Close()
		cmd.Stdin = in
	}
	start := time.Now()
	err = cmd.Run()
	wall := time.Since(start)
	said, _ := os.ReadFile(output.Name())
	if err == nil && !bytes.Contains(said, []byte(c.says)) {
		err = fmt.Errorf("it did not say %q", c.says)
	}
	if err != nil {
		return result{}, fmt.Errorf("%v: %w\n%s", c.args, err, said)
	}
	return result{wall, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), peakMemory(cmd.ProcessState)}, nil
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

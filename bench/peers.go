package main

import (
	"os"
	"path/filepath"
)

// peersVariable names the folder that the peers are installed in.
const peersVariable = "BENCH_PEERS"

// The versions that docs/performance.md gives figures for. They need Node 22.
var peers = map[string]string{
	"rulesync": "17.0.0", "@intellectronica/ruler": "0.3.44", "skills": "1.7.4", "ccstatusline": "2.2.30", "ccusage": "20.0.24",
}

func modules() string { return filepath.Join(os.Getenv(peersVariable), "node_modules") }

func peer(name string, args ...string) []string {
	return append([]string{filepath.Join(modules(), ".bin", name)}, args...)
}

package main

import (
	"os"
	"path/filepath"
	"testing"

	"rigger/internal/rigtest"
)

const testdata = "../../testdata"

func TestMain(m *testing.M) { rigtest.Main(m) }

// TestScript runs the scenarios in each folder of testdata/script.
func TestScript(t *testing.T) {
	areas, err := os.ReadDir(filepath.Join(testdata, "script"))
	if err != nil {
		t.Fatal(err)
	}
	for _, area := range areas {
		t.Run(area.Name(), func(t *testing.T) {
			rigtest.Scripts(t, filepath.Join(testdata, "script", area.Name()), testdata)
		})
	}
}

package source

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"rigger/manifest"
)

// Pack writes files as a .tar.gz, in one top folder of the given name. The bytes
// depend on the paths, contents and executable bits alone: not on the order,
// the clock or the user.
func Pack(w io.Writer, name string, files []manifest.File) error {
	if err := manifest.CheckPath(name); err != nil {
		return err
	}
	if isContentFolder(name) { // or it would not be stepped into
		name += "-product"
	}
	zipped, _ := gzip.NewWriterLevel(w, gzip.BestCompression) // fails only for an unknown level
	archive := tar.NewWriter(zipped)
	byPath := func(a, b manifest.File) int { return strings.Compare(a.Path, b.Path) }
	for _, file := range slices.SortedFunc(slices.Values(files), byPath) {
		if err := manifest.CheckPath(file.Path); err != nil {
			return err
		}
		h := &tar.Header{Name: name + "/" + file.Path, Size: int64(len(file.Data)), Mode: int64(modeFile), ModTime: time.Unix(0, 0)}
		if file.Exec {
			h.Mode = int64(modeExec)
		}
		if err := archive.WriteHeader(h); err != nil {
			return err
		}
		if _, err := archive.Write(file.Data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), zipped.Close())
}

//go:build !linux

package fsys

import "errors"

// Move renames a file or folder, and fails with fs.ErrExist rather than replace anything.
func Move(from, to string) error { return moveChecked(from, to) }

// Exchange swaps two files in one step, or fails with errors.ErrUnsupported.
func Exchange(_, _ string) error { return errors.ErrUnsupported }

// SyncAll flushes the whole file systems that hold the folders, or fails with errors.ErrUnsupported.
func SyncAll([]string) error { return errors.ErrUnsupported }

func sameMount(_, _ string) bool { return true }

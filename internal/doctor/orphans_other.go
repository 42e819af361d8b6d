//go:build !linux

package doctor

// adoptOrphans can do nothing here about a process that has left its server's group.
func adoptOrphans() (end func()) { return func() {} }

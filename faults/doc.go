// Package faults has no code, only tests. They stop the real binary at each
// system call that changes a file, with a kill, a full disk or a refusal, and
// require that the scope ends in its old state or its new one.
//
// They need Linux and strace. "go test" tries a sample of the calls, and
// "make faults" tries them all.
package faults

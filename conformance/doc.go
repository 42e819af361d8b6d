// Package conformance proves that what rigger installs loads in the real hosts.
// Its tests run only under "make conformance", which docs/hosts.md describes.
//
// A sandbox is a scratch home and project with a mock model. A driver knows
// how to start one host in it. A test installs something, has the driver run a
// turn, and judges by what reached the model and by what ran.
package conformance

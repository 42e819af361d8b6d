// Package templates holds the products that are bundled with rigger. They are
// ordinary products, which the installer treats like any other.
package templates

import (
	"embed"
	"io/fs"
)

// The pattern takes what is inside each folder, and so leaves out this file.
//
//go:embed */*
var products embed.FS

// FS has one folder for each bundled product, named after it.
func FS() fs.FS { return products }

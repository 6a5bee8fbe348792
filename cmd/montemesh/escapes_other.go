//go:build !windows

package main

import "os"

// takesEscapes reports whether a terminal obeys ANSI escape codes.
func takesEscapes(*os.File) bool { return os.Getenv("TERM") != "dumb" }

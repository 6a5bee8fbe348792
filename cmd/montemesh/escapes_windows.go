package main

import (
	"os"

	"golang.org/x/sys/windows"
)

// takesEscapes asks a console to obey ANSI escape codes, and reports whether it will.
func takesEscapes(terminal *os.File) bool {
	var mode uint32
	handle := windows.Handle(terminal.Fd())
	return windows.GetConsoleMode(handle, &mode) == nil && windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}

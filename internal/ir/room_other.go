//go:build !unix

package ir

// systemGrants leaves the decision to the process's own memory limit.
func systemGrants(int) bool { return true }

//go:build unix

package ir

import "syscall"

// systemGrants tries a mapping, which meets the same limits as the heap and costs no page.
func systemGrants(size int) bool {
	mapping, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	return err == nil && syscall.Munmap(mapping) == nil
}

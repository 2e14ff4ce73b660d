//go:build !amd64

package tfevent

func checksum(data []byte) uint32 { return libraryChecksum(data) }

//go:build !amd64

package tfevent

func recordSum(data []byte) uint32 { return checksum(data) }

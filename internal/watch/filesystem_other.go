//go:build !linux

package watch

// kqueue needs a descriptor for every file, so other systems only poll.
const hasNotifications = false

func isOnLocalDisk(string) bool { return false }
func isInMemory(string) bool    { return false }

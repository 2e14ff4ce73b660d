package watch

import "golang.org/x/sys/unix"

const hasNotifications = true

const zfsMagic = 0x2fc12fc1

func fileSystemType(dir string) uint32 {
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil {
		return 0
	}
	return uint32(stat.Type)
}

// isOnLocalDisk is false for NFS, Lustre and the like, which accept a watch and
// then say nothing of other nodes' writes.
func isOnLocalDisk(dir string) bool {
	switch fileSystemType(dir) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfsMagic:
		return true
	}
	return false
}

func isInMemory(dir string) bool { return fileSystemType(dir) == unix.TMPFS_MAGIC }

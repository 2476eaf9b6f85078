package commitlog

import (
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Topics hold addresses and channel secrets, so only their owner may read them.
const (
	fileMode   = 0o600
	folderMode = 0o700
)

// WriteFile replaces a file atomically, and returns when the change is on disk.
// A kill may leave a file beside it whose name begins with a dot.
func WriteFile(path string, data []byte) error {
	dir := filepath.Dir(path)
	if err := renameio.WriteFile(path, data, fileMode, renameio.WithTempDir(dir)); err != nil {
		return err
	}
	return syncFolder(dir)
}

// syncFolder makes the names in a folder durable.
func syncFolder(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}

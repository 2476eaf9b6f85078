package engine

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// maxSmallFileBytes is the size up to which a file is read at once. Most of ClickHouse's
// files are small, and a process may hold only so many open.
const maxSmallFileBytes = 4 << 10

// temporaryName matches what an engine is still writing under a temporary name, or deleting.
var temporaryName = regexp.MustCompile(`^(temp-|tmp_|delete_tmp_|tmp$)`)

// entry is a file, folder or link of a snapshot.
type entry struct {
	// name is the path within the data folder.
	name string
	path string
	info fs.FileInfo
	link string
	// content is set for a small file, and file for a large one.
	content []byte
	file    *os.File
}

// snapshot is a data folder's files at one moment. Engines only append to a large file, replace it
// or delete it, so an open file and its length keep that moment while the engines go on.
type snapshot []entry

func (s snapshot) close() {
	for _, e := range s {
		if e.file != nil {
			_ = e.file.Close() // It was only read.
		}
	}
}

var errChanging = errors.New("the engines' files keep changing")

// captureStable repeats capture until the files stop changing, since a frozen engine takes a moment to stop.
func (f folder) captureStable(ctx context.Context) (snapshot, error) {
	const tries = 20
	for range tries {
		if files, err := f.capture(ctx); !errors.Is(err, errChanging) {
			return files, err
		}
	}
	return nil, errChanging
}

// capture takes a snapshot, or returns errChanging if the files changed meanwhile.
func (f folder) capture(ctx context.Context) (snapshot, error) {
	taken, err := f.list()
	for i := 0; i < len(taken) && err == nil; i++ {
		err = errors.Join(taken[i].pin(), ctx.Err())
	}
	var again snapshot
	if err == nil {
		again, err = f.list()
	}
	if errors.Is(err, fs.ErrNotExist) || (err == nil && !slices.EqualFunc(taken, again, entry.isSame)) {
		err = errChanging
	}
	if err != nil {
		taken.close()
		return nil, err
	}
	return taken, nil
}

// list returns the identity file and each engine's data. The rest is written again at every start.
func (f folder) list() (snapshot, error) {
	roots := []string{identityFile}
	for _, name := range allEngines {
		roots = append(roots, filepath.Join(string(name), storages[name].dir))
	}
	var entries snapshot
	for _, root := range roots {
		resolved, err := filepath.EvalSymlinks(f.path(root))
		if err != nil {
			return nil, err
		}
		err = filepath.Walk(resolved, func(path string, info fs.FileInfo, err error) error {
			switch {
			case temporaryName.MatchString(filepath.Base(path)) && info != nil && info.IsDir():
				return fs.SkipDir
			case temporaryName.MatchString(filepath.Base(path)):
				return nil
			case err != nil:
				return err
			}
			entries = append(entries, entry{name: root + path[len(resolved):], path: path, info: info})
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// pin reads or opens the file, so that the entry keeps its content when the engine goes on.
func (e *entry) pin() (err error) {
	switch {
	case e.info.Mode()&fs.ModeSymlink != 0:
		e.link, err = os.Readlink(e.path)
	case !e.info.Mode().IsRegular():
	case e.info.Size() <= maxSmallFileBytes:
		e.content, err = os.ReadFile(e.path)
	default:
		e.file, err = os.Open(e.path)
	}
	return err
}

func (e entry) isSame(other entry) bool {
	if e.name != other.name || !os.SameFile(e.info, other.info) {
		return false
	}
	return e.info.IsDir() || (e.info.Size() == other.info.Size() && e.info.ModTime().Equal(other.info.ModTime()))
}

// archive writes the snapshot as a gzipped tar file.
func (s snapshot) archive(ctx context.Context, w io.Writer) error {
	// Most of the data is compressed already, and the stack needs the processor.
	compressor, err := gzip.NewWriterLevel(w, gzip.BestSpeed)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(compressor)
	for _, e := range s {
		header, err := tar.FileInfoHeader(e.info, e.link)
		if err != nil {
			return err
		}
		header.Name = e.name
		if e.info.IsDir() {
			header.Name += "/"
		}
		if err := errors.Join(archive.WriteHeader(header), ctx.Err()); err != nil {
			return err
		}
		if err := e.writeTo(archive); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressor.Close())
}

func (e entry) writeTo(w io.Writer) error {
	if e.file == nil {
		_, err := w.Write(e.content)
		return err
	}
	if _, err := io.CopyN(w, e.file, e.info.Size()); err != nil {
		return fmt.Errorf("copying %s: %w", e.path, err)
	}
	return nil
}

package engine

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

const (
	aofDir      = "appendonlydir"
	aofManifest = "appendonly.aof.manifest"
)

var (
	incrementalFile = regexp.MustCompile(`(?m)^file (\S+) seq \d+ type i\b`)
	errMalformed    = errors.New("not a command")
)

// repairAOF cuts Redis's log off after its last whole command or transaction. Redis refuses a log that
// ends in zeros, as one may after a power loss, or takes them for the rest of a value.
func repairAOF(data folder) (*Repair, error) {
	dir := filepath.Join(data.engineDir(Redis), aofDir)
	manifest, err := os.ReadFile(filepath.Join(dir, aofManifest))
	if errors.Is(err, fs.ErrNotExist) {
		return setAsideUnlisted(data, dir)
	}
	listed := incrementalFile.FindAllSubmatch(manifest, -1)
	if err != nil || len(listed) == 0 {
		return nil, err
	}
	newest := string(listed[len(listed)-1][1])
	path := filepath.Join(dir, filepath.Base(newest))
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil // Redis will refuse to start, and say so.
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	intact, err := intactLength(file)
	if err != nil || intact == info.Size() {
		return nil, err
	}

	repair := &Repair{Engine: Redis}
	repair.What = fmt.Sprintf("The last %d bytes of Redis's log were damaged, and were cut off.", info.Size()-intact)
	repair.Copy, err = data.keepCopy(Redis, path)
	if err != nil {
		// A full disk is a likely cause of the damage, and must not also prevent the repair.
		repair.What += fmt.Sprintf(" No copy could be kept: %v.", err)
	}
	return repair, os.Truncate(path, intact)
}

// setAsideUnlisted moves away a log that has lost its manifest, since Redis would start empty and overwrite it.
func setAsideUnlisted(data folder, dir string) (*Repair, error) {
	logs, _ := filepath.Glob(filepath.Join(dir, "*.aof"))
	if len(logs) == 0 {
		return nil, nil
	}
	copyDir, err := data.setAside(Redis, dir)
	const what = "Redis's log had lost its manifest, so Redis started empty."
	return &Repair{Engine: Redis, What: what, Copy: copyDir}, err
}

// intactLength returns how many bytes at the start of a log are whole commands, outside any open transaction.
func intactLength(log io.Reader) (int64, error) {
	const bufferBytes = 64 << 10
	r := &aofReader{source: bufio.NewReaderSize(log, bufferBytes)}
	var intact int64
	inTransaction := false
	for {
		name, err := r.command()
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, errMalformed), errors.Is(err, bufio.ErrBufferFull):
			return intact, nil
		case err != nil:
			return 0, err
		case bytes.EqualFold(name, []byte("multi")):
			inTransaction = true
		case bytes.EqualFold(name, []byte("exec")):
			inTransaction = false
		}
		if !inTransaction {
			intact = r.offset
		}
	}
}

// aofReader reads commands in Redis's protocol: a count of arguments, then each with its length.
type aofReader struct {
	source *bufio.Reader
	offset int64
	name   []byte
}

// command skips the next command, and returns the start of its name.
func (r *aofReader) command() ([]byte, error) {
	const longestName = 32
	count, err := r.number('*')
	if err != nil {
		return nil, err
	}
	for i := range count {
		size, err := r.number('$')
		if err != nil {
			return nil, err
		}
		if i == 0 {
			name, _ := r.source.Peek(min(size, longestName)) // Discard reports the same failure.
			r.name = append(r.name[:0], name...)
		}
		if _, err := r.source.Discard(size); err != nil {
			return nil, err
		}
		r.offset += int64(size)
		rest, err := r.line()
		if err != nil {
			return nil, err
		}
		if len(rest) > 0 {
			return nil, errMalformed
		}
	}
	return r.name, nil
}

// number reads a line that holds a marker and a count, such as "*3".
func (r *aofReader) number(marker byte) (int, error) {
	line, err := r.line()
	if err != nil {
		return 0, err
	}
	digits, isMarked := bytes.CutPrefix(line, []byte{marker})
	number, err := strconv.Atoi(string(digits))
	if !isMarked || err != nil || number < 0 {
		return 0, errMalformed
	}
	return number, nil
}

func (r *aofReader) line() ([]byte, error) {
	line, err := r.source.ReadSlice('\n')
	if err != nil {
		return nil, err
	}
	r.offset += int64(len(line))
	text, isWhole := bytes.CutSuffix(line, []byte("\r\n"))
	if !isWhole {
		return nil, errMalformed
	}
	return text, nil
}

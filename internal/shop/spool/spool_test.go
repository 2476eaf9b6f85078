package spool

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/pricetide/pricetide/internal/base/quota"
)

const limit = 10 << 20

func content(size int) []byte { return bytes.Repeat([]byte("0123456"), size/7+1)[:size] }

func fill(t *testing.T, spool *Spool, user string, size int) *Body {
	t.Helper()
	body, err := spool.Fill(t.Context(), user, bytes.NewReader(content(size)), limit)
	if err != nil {
		t.Fatal(err)
	}
	return body
}

func TestABodyComesBackWholeAndLeavesNothing(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	spool := New()
	for _, size := range []int{0, 1, chunkSize - bytes.MinRead, chunkSize, maxInMemory / 2, 2 * maxInMemory, limit + 5} {
		body := fill(t, spool, "a", size)
		got, err := body.Bytes()
		if err != nil || !bytes.Equal(got, content(min(size, limit))) || body.Size() != int64(len(got)) {
			t.Errorf("of %d bytes, %d came back: %v", size, len(got), err)
		}
		if size > maxInMemory && body.chunks != nil {
			t.Errorf("a body of %d bytes holds memory", size)
		}
		body.Close()
	}
	if files, _ := os.ReadDir(folder); len(files) > 0 || !spool.memory.TryAcquire("a", totalMemory) {
		t.Errorf("memory or the files %v are left", files)
	}
}

func TestOneUsersBodiesTakeHalfOfTheMemoryAtMost(t *testing.T) {
	spool, held := New(), int64(0)
	for range 50 {
		body := fill(t, spool, "a", maxInMemory/2)
		defer body.Close()
		held += body.memory
	}
	other := fill(t, spool, "b", maxInMemory/2)
	defer other.Close()
	if held > totalMemory/2 || other.file != nil {
		t.Errorf("one user holds %d bytes, and another's body is in the file %v", held, other.file)
	}
}

func TestOnlyAUsersOwnLargeBodiesWaitForDisk(t *testing.T) {
	spool := New()
	spool.disk = quota.NewQueue(2*limit, limit)
	defer fill(t, spool, "a", 2*maxInMemory).Close()
	fill(t, spool, "a", maxInMemory/2).Close()
	fill(t, spool, "b", 2*maxInMemory).Close()

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := spool.Fill(ctx, "a", bytes.NewReader(content(2*maxInMemory)), limit); !errors.Is(err, ErrNoRoom) {
		t.Errorf("a body over the user's share gave %v", err)
	}
}

func TestABodyThatBreaksOffIsAnError(t *testing.T) {
	source := io.MultiReader(strings.NewReader("<html>"), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := New().Fill(t.Context(), "a", source, limit); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

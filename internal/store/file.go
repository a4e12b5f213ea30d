package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/savestone/savestone/internal/fault"
)

const (
	fileName = "savestone.db"
	lockName = "server.lock"
)

// ErrMissing is returned where a folder has no database.
var ErrMissing = errors.New("there is no database")

// sqliteFile is the database's place on disk.
type sqliteFile struct {
	path   string
	opened fs.FileInfo
	lock   *flock.Flock
}

func fileIn(folder string) (*sqliteFile, error) {
	if folder == "" {
		return nil, errors.New("--data is empty; give it the folder that holds the database")
	}
	folder, err := filepath.Abs(folder)
	return &sqliteFile{path: filepath.Join(folder, fileName), lock: flock.New(filepath.Join(folder, lockName))}, err
}

func (f *sqliteFile) find() (err error) {
	f.opened, err = os.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w at %s. If this server has had players, point --data at their folder. To start an empty one, run `savestone init` with the same --data", ErrMissing, f.path)
	}
	return err
}

// tryLock takes the lock that only one server can hold. The system frees it when the process dies.
func (f *sqliteFile) tryLock(ctx context.Context) (bool, error) {
	// A server that was just killed may need a moment to let go.
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	locked, err := f.lock.TryLockContext(ctx, 20*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return false, nil
	}
	return locked, err
}

func (f *sqliteFile) unlock() error { return f.lock.Unlock() }

// checkInPlace keeps a server from acknowledging writes to a file that has been deleted or replaced.
func (f *sqliteFile) checkInPlace() error {
	now, err := os.Stat(f.path)
	if err == nil && os.SameFile(now, f.opened) {
		return nil
	}
	refusal := fault.New(fault.Unavailable, "the server's database was moved or deleted while in use; the operator must put it back and restart the server")
	refusal.Cause = errors.Join(fmt.Errorf("%s is not the file that was opened", f.path), err)
	return refusal
}

// syncPath makes a file's content, or a folder's list of names, durable.
func syncPath(path string) error {
	if runtime.GOOS == "windows" {
		return nil // it syncs neither a folder nor a file opened to read
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

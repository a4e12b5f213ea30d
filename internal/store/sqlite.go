package store

import (
	"context"
	"database/sql"
	"errors"
	"math/rand/v2"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/savestone/savestone/internal/fault"
)

// How long a write waits for another process's transaction.
const lockWait = 10 * time.Second

var (
	writerSettings = []string{
		"busy_timeout(10000)", "synchronous(FULL)", "foreign_keys(ON)", "cache_size(-32768)",
		// What a player has erased must not stay readable in the file.
		"secure_delete(ON)",
		// A long log lets one checkpoint stand for many writes to a page.
		"wal_autocheckpoint(20000)", "journal_size_limit(100000000)",
	}
	readerSettings = []string{"busy_timeout(10000)", "query_only(ON)", "cache_size(-4096)"}
	// Creating and migrating use one connection, which may wait for its locks.
	adminSettings = []string{"busy_timeout(10000)", "synchronous(FULL)"}
)

// openPool never creates the file.
func openPool(path string, open, idle int, settings []string) *sql.DB {
	options := url.Values{"mode": {"rw"}, "_pragma": settings}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	pool, _ := sql.Open("sqlite", uri.String()) // fails only for an unknown driver
	pool.SetMaxOpenConns(open)
	pool.SetMaxIdleConns(idle)
	return pool
}

// writerConn returns the connection that writes, which leaves waiting for the lock to beginWriting.
func writerConn(ctx context.Context, pool *sql.DB) (*sql.Conn, error) {
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	_, err = conn.ExecContext(ctx, `PRAGMA busy_timeout = 0`)
	return conn, err
}

// beginWriting takes the write lock. SQLite's own wait backs off to 100 ms and
// would rarely find the gaps between a busy process's transactions.
func beginWriting(t *tx) error {
	for deadline := time.Now().Add(lockWait); ; time.Sleep(rand.N(2 * time.Millisecond)) {
		if err := t.exec(`BEGIN IMMEDIATE`); resultCode(err) != codes.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
	}
}

// inList is the right side of an IN whose one argument comes from list.
const inList = `(SELECT value FROM json_each(?))`

func list[T int64 | string](values []T) string {
	text, _ := json.Marshal(values) // what is not UTF-8 gives an error in SQL
	return string(text)
}

func resultCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return codes.SQLITE_OK
}

func isDatabaseError(err error) bool { return resultCode(err) != codes.SQLITE_OK }

// explain turns the failures of a write that the operator can mend into refusals.
func explain(err error) error {
	var refusal *fault.Error
	switch resultCode(err) {
	case codes.SQLITE_FULL, codes.SQLITE_IOERR, codes.SQLITE_CANTOPEN, codes.SQLITE_READONLY:
		refusal = fault.New(fault.StorageFull, "the server's disk is full or cannot be written, so this was not stored; send it again once the operator has made room")
	case codes.SQLITE_BUSY:
		refusal = fault.New(fault.Unavailable, "another program has held the database locked for %v, so this was not stored; try again", lockWait)
	default:
		return err
	}
	refusal.Cause = err
	return refusal
}

// Package store keeps everything in SQL. It holds queries and transactions, and no rules.
package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"

	"github.com/savestone/savestone/internal/account"
	"github.com/savestone/savestone/internal/board"
	"github.com/savestone/savestone/internal/catalog"
	"github.com/savestone/savestone/internal/player"
	"github.com/savestone/savestone/internal/save"
	"github.com/savestone/savestone/internal/supporter"
)

// DB is an open database: one writer, and readers that never wait for it.
type DB struct {
	file    *sqliteFile
	readers *sql.DB
	reads   *statements
	// scanners load ladders, so that a long scan never takes a request's connection.
	scanners *sql.DB
	writer   *writer
	feed     feed
	closing  sync.Once
}

// Close finishes the writes that are queued and closes the database.
func (db *DB) Close() (err error) {
	db.closing.Do(func() {
		// The writer goes last, because the last connection folds the log into the file.
		db.writer.stop()
		err = errors.Join(db.reads.close(), db.readers.Close(), db.scanners.Close(), db.writer.close(), db.file.unlock())
	})
	return err
}

func (db *DB) reader(ctx context.Context) queries {
	// Reads are short, and watching for cancellation would cost a goroutine each.
	return queries{context.WithoutCancel(ctx), db.reads}
}

// View is the database as one package of rules sees it, through its reader R and its transaction T.
type View[R, T any] struct {
	db       *DB
	asReader func(queries) R
	asTx     func(*tx) T
}

// Read returns a reader of what has been committed.
func (v View[R, T]) Read(ctx context.Context) R { return v.asReader(v.db.reader(ctx)) }

// Write runs change in a transaction and returns once that is durable. If
// change fails, nothing of it is kept. It may be run more than once, so it
// leaves every effect outside the database to AfterCommit.
func (v View[R, T]) Write(ctx context.Context, change func(T) error) error {
	return v.db.writer.write(ctx, func(t *tx) error { return change(v.asTx(t)) })
}

// Subscribe has changed called with each subject that a transaction of any process announces.
func (v View[R, T]) Subscribe(changed func(subject string)) { v.db.feed.subscribe(changed) }

// Catalog returns the storage of games.
func (db *DB) Catalog() catalog.Store {
	return View[catalog.Reader, catalog.Tx]{db, func(q queries) catalog.Reader { return q }, func(t *tx) catalog.Tx { return t }}
}

// Players returns the storage of players.
func (db *DB) Players() player.Store {
	return View[player.Reader, player.Tx]{db, func(q queries) player.Reader { return q }, func(t *tx) player.Tx { return t }}
}

// Boards returns the storage of boards.
func (db *DB) Boards() board.Store {
	return View[board.Reader, board.Tx]{db, func(q queries) board.Reader { return q }, func(t *tx) board.Tx { return t }}
}

// Saves returns the storage of saves.
func (db *DB) Saves() save.Store {
	return View[save.Reader, save.Tx]{db, func(q queries) save.Reader { return q }, func(t *tx) save.Tx { return t }}
}

// Supporters returns the storage of supporter keys.
func (db *DB) Supporters() supporter.Store {
	return View[queries, supporter.Tx]{db: db, asTx: func(t *tx) supporter.Tx { return t }}
}

// Accounts returns the storage of accounts.
func (db *DB) Accounts() account.Store {
	return View[account.Reader, account.Tx]{db, func(q queries) account.Reader { return q }, func(t *tx) account.Tx { return t }}
}

// Identity tells one database from another.
type Identity struct {
	Path, ID string
	// Development is true of a database that `savestone dev` made.
	Development bool
}

// Identity returns the database's identity.
func (db *DB) Identity(ctx context.Context) (Identity, error) {
	identity := Identity{Path: db.file.path}
	_, err := db.reader(ctx).query(`SELECT database_id, development FROM state`).into(&identity.ID, &identity.Development)
	return identity, err
}

// Contents counts what a database holds.
type Contents struct{ Games, Players, Scores, Saves int64 }

// Contents counts what the database holds.
func (db *DB) Contents(ctx context.Context) (c Contents, err error) {
	_, err = db.reader(ctx).query(`SELECT (SELECT count(*) FROM games), (SELECT count(*) FROM players),
		(SELECT count(*) FROM entries), (SELECT count(*) FROM revisions WHERE is_current AND hash <> '')`).
		into(&c.Games, &c.Players, &c.Scores, &c.Saves)
	return c, err
}

// Health returns an error if the database cannot be read, and says whether the latest write was committed.
func (db *DB) Health(ctx context.Context) (writable bool, err error) {
	if err := db.file.checkInPlace(); err != nil {
		return false, err
	}
	_, err = db.Identity(ctx)
	return !db.writer.failing.Load(), err
}

package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var embedded embed.FS

var migrations, _ = fs.Sub(embedded, "migrations")

// applicationID marks a SQLite file as ours. It spells SvSt.
const applicationID = 0x53765374

// Options says how to open a database.
type Options struct {
	// Folder holds the database.
	Folder string
	// Serving takes the lock that refuses a second server.
	Serving bool
	// ExpectID, if set, refuses a database with any other id.
	ExpectID string
	Log      *slog.Logger
}

// Create makes an empty database in a folder that has none.
func Create(ctx context.Context, folder string, development bool) error {
	file, err := fileIn(folder)
	if err != nil {
		return err
	}
	folder = filepath.Dir(file.path)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	locked, err := file.tryLock(ctx)
	if err != nil {
		return err
	}
	defer file.lock.Close()
	for _, path := range []string{file.path, file.path + "-wal"} {
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s exists already, and was left as it is; serve it, or choose another --data", path)
		}
	}
	if !locked {
		return fmt.Errorf("a server is running on %s; stop it, or choose another --data", folder)
	}
	// The file gets its name only when it is whole.
	draft, err := os.CreateTemp(folder, "init-*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(draft.Close(), fill(ctx, draft.Name(), development)); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), file.path); err != nil {
		return err
	}
	return errors.Join(syncPath(folder), syncPath(filepath.Dir(folder)))
}

func fill(ctx context.Context, path string, development bool) (err error) {
	pool := openPool(path, 1, 1, adminSettings)
	defer func() { err = errors.Join(err, pool.Close()) }()
	migrator, err := goose.NewProvider(goose.DialectSQLite3, pool, migrations)
	if err != nil {
		return err
	}
	if _, err := migrator.Up(ctx); err != nil {
		return err
	}
	if _, err := pool.ExecContext(ctx, `INSERT INTO state VALUES (?, ?, 0, 0)`, strings.ToLower(rand.Text()[:16]), development); err != nil {
		return err
	}
	_, err = pool.ExecContext(ctx, fmt.Sprintf(`PRAGMA application_id = %d; PRAGMA journal_mode = WAL`, applicationID))
	return err
}

// Open opens an existing database, and brings an older schema up to date after backing it up.
func Open(ctx context.Context, options Options) (*DB, error) { return open(ctx, options, migrations) }

func open(ctx context.Context, options Options, schema fs.FS) (_ *DB, err error) {
	file, err := fileIn(options.Folder)
	if err != nil {
		return nil, err
	}
	if err := file.find(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, file.unlock())
		}
	}()
	if options.Serving {
		if err := lockOrRefuse(ctx, file, "stop it first, or choose another --data"); err != nil {
			return nil, err
		}
	}
	heard, err := prepare(ctx, file, options, schema)
	if err != nil {
		return nil, err
	}
	readers := max(4, 2*runtime.GOMAXPROCS(0))
	db := &DB{file: file, readers: openPool(file.path, readers, readers, readerSettings), scanners: openPool(file.path, 16, 2, readerSettings)}
	db.reads = &statements{on: db.readers}
	db.feed.opened = time.Now()
	db.feed.heard.Store(heard)
	if db.writer, err = startWriter(ctx, db, openPool(file.path, 1, 1, writerSettings)); err != nil {
		return nil, err
	}
	go db.followUntil(db.writer.drained)
	return db, nil
}

func lockOrRefuse(ctx context.Context, file *sqliteFile, fix string) error {
	locked, err := file.tryLock(ctx)
	if err == nil && !locked {
		return fmt.Errorf("another server is running on %s; %s", file.path, fix)
	}
	return err
}

// prepare checks that the file is the database meant, migrates it, and returns its latest announcement.
func prepare(ctx context.Context, file *sqliteFile, options Options, schema fs.FS) (lastChange int64, err error) {
	pool := openPool(file.path, 1, 1, adminSettings)
	defer func() { err = errors.Join(err, pool.Close()) }()
	var application int64
	if err := pool.QueryRowContext(ctx, `PRAGMA application_id`).Scan(&application); err != nil {
		return 0, fmt.Errorf("%s cannot be read as a database: %w", file.path, err)
	}
	if application != applicationID {
		return 0, fmt.Errorf("%s is empty or is not a Savestone database; check --data, or put a backup in its place", file.path)
	}
	migrator, err := goose.NewProvider(goose.DialectSQLite3, pool, schema)
	if err != nil {
		return 0, err
	}
	has, wants, err := migrator.GetVersions(ctx)
	if err != nil {
		return 0, err
	}
	if has > wants {
		return 0, fmt.Errorf("%s has schema %d, which is newer than this program's %d; run the newer Savestone that last opened it", file.path, has, wants)
	}
	var id string
	if err := pool.QueryRowContext(ctx, `SELECT database_id, last_change FROM state`).Scan(&id, &lastChange); err != nil {
		return 0, err
	}
	if options.ExpectID != "" && options.ExpectID != id {
		return 0, fmt.Errorf("%s has the id %s, and --expect-database is %s; point --data at the right folder", file.path, id, options.ExpectID)
	}
	if has < wants {
		if err := migrate(ctx, file, pool, migrator, has, options); err != nil {
			return 0, err
		}
	}
	// A copy made by other tools may have lost the setting.
	_, err = pool.ExecContext(ctx, `PRAGMA journal_mode = WAL`)
	return lastChange, err
}

func migrate(ctx context.Context, file *sqliteFile, pool *sql.DB, migrator *goose.Provider, has int64, options Options) error {
	if !options.Serving {
		if err := lockOrRefuse(ctx, file, "it is older than this program, so restart it with this one first"); err != nil {
			return err
		}
		defer file.lock.Close()
	}
	backup := filepath.Join(filepath.Dir(file.path), fmt.Sprintf("before-upgrade-schema-%d-%s.db", has, time.Now().UTC().Format("20060102T150405.000")))
	if err := copyTo(ctx, pool, backup); err != nil {
		return fmt.Errorf("the database was not upgraded, because its backup to %s failed: %w", backup, err)
	}
	if _, err := migrator.Up(ctx); err != nil {
		return fmt.Errorf("the upgrade failed, and %s holds the database as it was: %w", backup, err)
	}
	options.Log.Info("database upgraded", "path", file.path, "from_schema", has, "backup", backup)
	return nil
}

// copyTo writes a consistent copy of a database, which has its name only once it is whole.
func copyTo(ctx context.Context, pool *sql.DB, path string) error {
	draft, err := os.CreateTemp(filepath.Dir(path), "backup-*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := draft.Close(); err != nil {
		return err
	}
	if _, err := pool.ExecContext(ctx, `VACUUM INTO ?`, draft.Name()); err != nil {
		return err
	}
	if err := syncPath(draft.Name()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	return syncPath(filepath.Dir(path))
}

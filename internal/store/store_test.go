package store

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"testing/synctest"

	"github.com/savestone/savestone/internal/fault"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got %v, want an error with %q", err, part)
		}
	}
}

func created(t *testing.T) Options {
	// A URI gives these characters a meaning.
	options := Options{Folder: filepath.Join(t.TempDir(), "my data #1 100%"), Log: slog.New(slog.DiscardHandler)}
	must(t, Create(t.Context(), options.Folder, false))
	return options
}

func opened(t *testing.T, options Options) *DB {
	db, err := Open(t.Context(), options)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func addGame(t *tx, id string) error {
	return t.exec(`INSERT INTO games (public_id, name, save_limits) VALUES (?, '', '{}')`, id)
}

func gameIDs(t *testing.T, db *DB) []string {
	ids, err := column[string](db.reader(t.Context()).query(`SELECT public_id FROM games ORDER BY 1`))
	must(t, err)
	return ids
}

func TestWriterSyncsEveryCommit(t *testing.T) {
	db := opened(t, created(t))
	must(t, db.writer.write(t.Context(), func(tx *tx) error {
		for pragma, want := range map[string]string{"synchronous": "2", "journal_mode": "wal", "foreign_keys": "1"} {
			if got, err := scalar[string](tx.query("PRAGMA " + pragma)); got != want {
				t.Errorf("%s = %q, %v", pragma, got, err)
			}
		}
		return nil
	}))
}

func TestQueuedWritesShareACommitAndABadOneFailsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := opened(t, created(t))
		release := make(chan struct{})
		var writes sync.WaitGroup
		var published []string
		committedIn := map[*tx]bool{}
		enqueue := func(id string, then func(*tx) error) {
			writes.Go(func() {
				err := db.writer.write(t.Context(), func(tx *tx) error {
					tx.AfterCommit(func() { published, committedIn[tx] = append(published, id), true })
					return errors.Join(addGame(tx, id), then(tx))
				})
				if (err != nil) != strings.HasPrefix(id, "bad") {
					t.Errorf("%s: %v", id, err)
				}
			})
			synctest.Wait()
		}
		enqueue("a", func(*tx) error { <-release; return nil })
		enqueue("b", func(*tx) error { return nil })
		enqueue("bad refusal", func(*tx) error { return fault.New(fault.QuotaExceeded, "no") })
		enqueue("bad SQL", func(tx *tx) error { return addGame(tx, "b") })
		enqueue("c", func(*tx) error { return nil })
		enqueue("bad panic", func(*tx) error { panic("defect") })
		enqueue("d", func(*tx) error { return nil })
		close(release)
		writes.Wait()
		want := []string{"a", "b", "c", "d"}
		if stored := gameIDs(t, db); !slices.Equal(stored, want) || !slices.Equal(published, want) || len(committedIn) != 2 {
			t.Errorf("stored %v and published %v, in %d commits", stored, published, len(committedIn))
		}
	})
}

func TestOpenRefusesWhatIsNotTheDatabaseMeant(t *testing.T) {
	options := created(t)
	path := filepath.Join(options.Folder, fileName)
	wantError(t, Create(t.Context(), options.Folder, false), path, "exists already")

	other := options
	other.ExpectID = "another"
	_, err := Open(t.Context(), other)
	wantError(t, err, path, "--expect-database is another")

	options.Serving = true
	first := opened(t, options)
	_, err = Open(t.Context(), options)
	wantError(t, err, path, "another server")
	must(t, first.Close())

	for content, cause := range map[string]string{"": "is empty", strings.Repeat("text", 100): "cannot be read"} {
		must(t, os.WriteFile(path, []byte(content), 0o600))
		_, err = Open(t.Context(), options)
		wantError(t, err, path, cause)
		if after, _ := os.ReadFile(path); string(after) != content {
			t.Errorf("the file was changed to %q", after)
		}
	}
}

func TestNothingIsAcknowledgedOnceTheFileIsGone(t *testing.T) {
	db := opened(t, created(t))
	if err := os.Rename(db.file.path, db.file.path+".moved"); err != nil {
		return // Windows does not let an open database move
	}
	if err := db.writer.write(t.Context(), func(tx *tx) error { return addGame(tx, "lost") }); !fault.Is(err, fault.Unavailable) {
		t.Errorf("the write gave %v", err)
	}
	if _, err := db.Health(t.Context()); err == nil {
		t.Error("the database is still called healthy")
	}
}

func withMigration(t *testing.T, statements string) fs.FS {
	schema := fstest.MapFS{"09999_next.sql": {Data: []byte("-- +goose Up\n" + statements)}}
	names, err := fs.Glob(migrations, "*.sql")
	must(t, err)
	for _, name := range names {
		data, err := fs.ReadFile(migrations, name)
		must(t, err)
		schema[name] = &fstest.MapFile{Data: data}
	}
	return schema
}

func TestMigrationTakesABackupFirst(t *testing.T) {
	options := created(t)
	serving := options
	serving.Serving = true
	older := opened(t, serving)
	must(t, older.writer.write(t.Context(), func(tx *tx) error { return addGame(tx, "before") }))
	next := withMigration(t, "UPDATE games SET public_id = 'after';")
	_, err := open(t.Context(), options, next)
	wantError(t, err, "restart it")
	must(t, older.Close())

	_, err = open(t.Context(), options, withMigration(t, "DELETE FROM games;\nNOT SQL;"))
	wantError(t, err, "upgrade failed", "before-upgrade")
	upgraded, err := open(t.Context(), options, next)
	must(t, err)
	if ids := gameIDs(t, upgraded); fmt.Sprint(ids) != "[after]" {
		t.Errorf("the upgraded database has %v", ids)
	}
	must(t, upgraded.Close())
	_, err = Open(t.Context(), options)
	wantError(t, err, "schema 9999", "newer")

	backups, _ := filepath.Glob(filepath.Join(options.Folder, "before-upgrade-*.db"))
	must(t, os.Rename(backups[len(backups)-1], filepath.Join(options.Folder, fileName)))
	if ids := gameIDs(t, opened(t, options)); fmt.Sprint(ids) != "[before]" {
		t.Errorf("the backup has %v", ids)
	}
}

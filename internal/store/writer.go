package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/savestone/savestone/internal/fault"
)

const (
	maxQueued    = 4096
	maxPerCommit = 256
)

// writer is the one goroutine that writes. It commits whatever has queued as
// one transaction, so that requests share a sync and no timer adds delay.
type writer struct {
	db         *DB
	pool       *sql.DB
	conn       *sql.Conn
	statements *statements
	failing    atomic.Bool

	mu      sync.RWMutex
	stopped bool
	queue   chan *job
	drained chan struct{}
}

type job struct {
	ctx    context.Context
	change func(*tx) error
	// err is the job's own failure. It counts only once the neighbours whose writes it saw are committed.
	err       error
	announced bool
	done      chan error
}

// tx is a transaction that several jobs share.
type tx struct {
	queries
	lastSeq, lastChange int64
	writes              int
	publish             []func()
}

func startWriter(ctx context.Context, db *DB, pool *sql.DB) (*writer, error) {
	conn, err := writerConn(ctx, pool)
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	w := &writer{db: db, pool: pool, conn: conn, statements: &statements{on: conn}, queue: make(chan *job, maxQueued), drained: make(chan struct{})}
	go w.run()
	return w, nil
}

func (w *writer) stop() {
	w.mu.Lock()
	w.stopped = true
	close(w.queue)
	w.mu.Unlock()
	<-w.drained
}

func (w *writer) close() error {
	return errors.Join(w.statements.close(), w.conn.Close(), w.pool.Close())
}

func (w *writer) write(ctx context.Context, change func(*tx) error) error {
	j := &job{ctx: ctx, change: change, done: make(chan error, 1)}
	if err := w.enqueue(j); err != nil {
		return err
	}
	if err := <-j.done; err != nil {
		return explain(err)
	}
	if j.announced {
		time.Sleep(lease)
	}
	return nil
}

func (w *writer) enqueue(j *job) error {
	w.mu.RLock()
	defer w.mu.RUnlock()
	if w.stopped {
		return fault.New(fault.Unavailable, "the server is stopping; try again in a moment")
	}
	select {
	case w.queue <- j:
		return nil
	default:
		return fault.New(fault.Unavailable, "the server has more writes waiting than it can take; try again in a moment")
	}
}

func (w *writer) run() {
	defer close(w.drained)
	for first := range w.queue {
		batch := []*job{first}
		for len(batch) < maxPerCommit && len(w.queue) > 0 {
			batch = append(batch, <-w.queue)
		}
		for len(batch) > 0 {
			batch = w.commitSome(batch)
		}
	}
}

// commitSome answers at least one job and returns those left.
func (w *writer) commitSome(batch []*job) (left []*job) {
	t, err := w.begin()
	if err != nil {
		w.rollback()
		w.failing.Store(true)
		answer(batch, err)
		return nil
	}
	for i, j := range batch {
		writes, publishes, lastChange := t.writes, len(t.publish), t.lastChange
		j.err = j.run(t)
		j.announced = t.lastChange != lastChange
		switch {
		case j.err == nil && j.announced:
			// The jobs after it must start from caches that have heard the announcement.
			answer(batch[:i+1], w.commit(t))
			return batch[i+1:]
		case j.err == nil:
		case t.writes == writes && !isDatabaseError(j.err):
			t.publish = t.publish[:publishes]
		default:
			// Starting again without the failed job is rare, and spares every other job a savepoint.
			w.rollback()
			if isDatabaseError(j.err) {
				w.failing.Store(true)
			}
			j.done <- j.err
			return slices.Delete(batch, i, i+1)
		}
	}
	answer(batch, w.commit(t))
	return nil
}

func answer(jobs []*job, commitErr error) {
	for _, j := range jobs {
		if commitErr != nil {
			j.err = commitErr
		}
		j.done <- j.err
	}
}

func (j *job) run(t *tx) (err error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			err = fmt.Errorf("panic in a write: %v\n%s", recovered, debug.Stack())
		}
	}()
	if err := j.ctx.Err(); err != nil {
		return err
	}
	return j.change(t)
}

func (w *writer) begin() (*tx, error) {
	t := &tx{queries: queries{context.Background(), w.statements}}
	if err := beginWriting(t); err != nil {
		return nil, err
	}
	t.writes = 0
	if _, err := t.query(`SELECT last_seq, last_change FROM state`).into(&t.lastSeq, &t.lastChange); err != nil {
		return nil, err
	}
	return t, w.db.catchUpTo(t.lastChange)
}

func (w *writer) commit(t *tx) error {
	wrote := t.writes > 0
	if err := w.commitAndPublish(t); err != nil {
		w.rollback()
		w.failing.Store(true)
		return err
	}
	if wrote {
		w.failing.Store(false)
	}
	return w.db.catchUpTo(t.lastChange)
}

func (w *writer) commitAndPublish(t *tx) error {
	if t.writes > 0 {
		if err := t.exec(`UPDATE state SET last_seq = ?, last_change = ?`, t.lastSeq, t.lastChange); err != nil {
			return err
		}
	}
	if err := w.db.file.checkInPlace(); err != nil {
		return err
	}
	w.db.feed.publishing.Lock()
	defer w.db.feed.publishing.Unlock()
	if err := t.exec(`COMMIT`); err != nil {
		return err
	}
	for _, publish := range t.publish {
		publish()
	}
	return nil
}

func (w *writer) rollback() {
	// This fails where the error has ended the transaction already.
	_, _ = w.conn.ExecContext(context.Background(), `ROLLBACK`)
}

func (t *tx) exec(query string, args ...any) error {
	t.writes++
	statement, err := t.statements.get(t.ctx, query)
	if err == nil {
		_, err = statement.ExecContext(t.ctx, args...)
	}
	return err
}

// insert runs a statement that ends in RETURNING id.
func (t *tx) insert(query string, args ...any) (int64, error) {
	t.writes++
	return scalar[int64](t.query(query, args...))
}

func (t *tx) AfterCommit(publish func()) { t.publish = append(t.publish, publish) }

func (t *tx) NextSeq() int64 {
	t.lastSeq++
	return t.lastSeq
}

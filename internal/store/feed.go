package store

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// lease is how long a process trusts its caches after it has looked for
// announcements. A write that announces waits as long before it returns, so
// every request that starts afterwards sees the change.
const lease = 10 * time.Millisecond

// A server with no requests still looks this often, for the sake of those that it holds.
const idleLook = 250 * time.Millisecond

// feed passes announcements, from this process or another, to those who cache.
type feed struct {
	mu          sync.Mutex
	subscribers []func(subject string)
	heard       atomic.Int64
	opened      time.Time
	// trustedUntil is a time since opened, which no change of the clock moves.
	trustedUntil atomic.Int64
	// publishing keeps an announcement from coming between a commit and its
	// AfterCommit calls, which would then be laid over newer data.
	publishing sync.Mutex
}

func (f *feed) subscribe(changed func(subject string)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.subscribers = append(f.subscribers, changed)
}

// CatchUp brings caches up to date with other processes. Call it before each request.
func (db *DB) CatchUp() error {
	asked := int64(time.Since(db.feed.opened))
	return db.pullIf(func() bool { return asked >= db.feed.trustedUntil.Load() })
}

func (db *DB) followUntil(closed <-chan struct{}) {
	for ticks := time.Tick(idleLook); ; {
		select {
		case <-ticks:
			_ = db.CatchUp() // the next request meets the same error, and reports it
		case <-closed:
			return
		}
	}
}

func (db *DB) catchUpTo(change int64) error {
	return db.pullIf(func() bool { return change > db.feed.heard.Load() })
}

func (db *DB) pullIf(isBehind func() bool) error {
	if !isBehind() {
		return nil
	}
	f := &db.feed
	f.mu.Lock()
	defer f.mu.Unlock()
	if !isBehind() {
		return nil
	}
	looked := time.Since(f.opened)
	type announcement struct {
		subject string
		change  int64
	}
	news, err := collect(db.reader(context.Background()).query(`SELECT subject, change FROM changes WHERE change > ? ORDER BY change`, f.heard.Load()),
		func(a *announcement) []any { return []any{&a.subject, &a.change} })
	if err != nil {
		return err
	}
	for _, a := range news {
		f.publishing.Lock()
		for _, changed := range f.subscribers {
			changed(a.subject)
		}
		f.publishing.Unlock()
		f.heard.Store(a.change)
	}
	f.trustedUntil.Store(int64(looked + lease))
	return nil
}

func (t *tx) Announce(subject string) error {
	t.lastChange++
	return t.exec(`INSERT INTO changes (subject, change) VALUES (?, ?)
		ON CONFLICT (subject) DO UPDATE SET change = excluded.change`, subject, t.lastChange)
}

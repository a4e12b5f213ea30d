package rank

import (
	"context"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// What a row and an empty ladder are taken to cost against the memory budget.
const (
	bytesPerRow    = 100
	bytesPerLadder = 600
)

// Scan passes every stored row of a ladder to add, as of one moment.
type Scan func(ladder int64, add func(Row)) error

// Memory keeps ladders in this process. Each loads on first use, and those
// least recently read are dropped when the budget is spent.
//
// Put and Remove must be called after their commit, and in the order of the commits.
type Memory struct {
	scan   Scan
	budget int64

	mu      sync.Mutex
	ladders *simplelru.LRU[int64, *resident]
	used    int64
}

type resident struct {
	ladder Ladder
	bytes  int64 // guarded by Memory.mu
	loaded chan struct{}
	err    error

	mu    sync.RWMutex
	table *table
	// missed holds the changes made during the load. The scan may have seen some
	// of them, which is harmless: each one sets a player's whole row.
	missed []func(*table)
}

// NewMemory returns an empty index with a budget in bytes.
func NewMemory(scan Scan, budget int64) *Memory {
	m := &Memory{scan: scan, budget: budget}
	m.ladders, _ = simplelru.NewLRU(math.MaxInt, func(_ int64, r *resident) { m.used -= r.bytes })
	return m
}

// Read answers a query.
func (m *Memory) Read(ctx context.Context, ladder Ladder, q Query) (page Page, err error) {
	err = m.view(ctx, ladder, func(t *table) { page = t.read(q) })
	return page, err
}

// Standing returns where a player stands, if they are on the ladder.
func (m *Memory) Standing(ctx context.Context, ladder Ladder, player int64) (s Standing, found bool, err error) {
	err = m.view(ctx, ladder, func(t *table) { s, found = t.standing(player) })
	return s, found, err
}

// StandingWith ranks a score as though it were the player's entry.
func (m *Memory) StandingWith(ctx context.Context, ladder Ladder, player, score int64) (s Standing, err error) {
	err = m.view(ctx, ladder, func(t *table) { s = t.standingWith(player, score) })
	return s, err
}

// Put sets a player's row.
func (m *Memory) Put(ladder int64, row Row) { m.change(ladder, func(t *table) { t.put(row) }) }

// Remove takes a player off a ladder.
func (m *Memory) Remove(ladder, player int64) { m.change(ladder, func(t *table) { t.remove(player) }) }

// Drop forgets a ladder, so that its next use loads it afresh.
func (m *Memory) Drop(ladder int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.ladders.Remove(ladder)
}

func (m *Memory) view(ctx context.Context, ladder Ladder, read func(*table)) error {
	r := m.resident(ladder)
	if err := r.await(ctx); err != nil {
		return err
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	read(r.table)
	return nil
}

func (r *resident) await(ctx context.Context) error {
	// Looking first spares nearly every read the cost of watching its context.
	select {
	case <-r.loaded:
		return r.err
	default:
	}
	select {
	case <-r.loaded:
		return r.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (m *Memory) resident(ladder Ladder) *resident {
	m.mu.Lock()
	defer m.mu.Unlock()
	r, found := m.ladders.Get(ladder.ID)
	if !found || r.ladder != ladder {
		m.ladders.Remove(ladder.ID)
		r = &resident{ladder: ladder, loaded: make(chan struct{})}
		m.ladders.Add(ladder.ID, r)
		go m.load(r)
	}
	return r
}

// load runs apart from the request that began it, because others wait for it too.
func (m *Memory) load(r *resident) {
	defer close(r.loaded)
	t, err := newTable(r.ladder, func(add func(Row)) error { return m.scan(r.ladder.ID, add) })
	if err != nil {
		r.err = err
		m.Drop(r.ladder.ID)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, apply := range r.missed {
		apply(t)
	}
	r.table, r.missed = t, nil
	m.charge(r)
}

func (m *Memory) change(ladder int64, apply func(*table)) {
	m.mu.Lock()
	r, found := m.ladders.Peek(ladder)
	m.mu.Unlock()
	if !found {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.table == nil {
		r.missed = append(r.missed, apply)
		return
	}
	apply(r.table)
	m.charge(r)
}

// charge counts a locked ladder's size. It spares that ladder, so one that is
// larger than the whole budget is still served.
func (m *Memory) charge(r *resident) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if current, _ := m.ladders.Peek(r.ladder.ID); current != r {
		return
	}
	bytes := bytesPerLadder + bytesPerRow*int64(len(r.table.places))
	m.used += bytes - r.bytes
	r.bytes = bytes
	if m.used > m.budget {
		m.ladders.Get(r.ladder.ID)
	}
	for m.used > m.budget && m.ladders.Len() > 1 {
		m.ladders.RemoveOldest()
	}
}

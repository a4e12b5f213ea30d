// Package watch wakes held requests when something that they depend on may have changed.
package watch

import (
	"sync"
	"time"
)

// After a busy topic has woken its watchers, the hub rests for long enough
// that looking again can take only part of the processor.
const (
	leastRest      = 10 * time.Millisecond
	restPerWatcher = 100 * time.Microsecond
)

// Topic is a thing that can change.
type Topic struct {
	Kind string
	ID   int64
}

// Hub connects those who change topics with those who watch them. Its zero value is ready.
type Hub struct {
	mu       sync.Mutex
	watchers map[Topic]map[*Watcher]struct{}
	nudged   map[Topic]struct{}
	resting  bool
}

// Watcher is one held request.
type Watcher struct {
	// Woken has a value once a followed topic has changed.
	Woken  chan struct{}
	hub    *Hub
	topics []Topic
}

// NewWatcher returns a watcher that follows nothing yet.
func (h *Hub) NewWatcher() *Watcher { return &Watcher{Woken: make(chan struct{}, 1), hub: h} }

// Follow replaces the watcher's topics. A watcher that is done must follow none.
func (w *Watcher) Follow(topics ...Topic) {
	h := w.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, topic := range w.topics {
		if delete(h.watchers[topic], w); len(h.watchers[topic]) == 0 {
			delete(h.watchers, topic)
		}
	}
	if h.watchers == nil {
		h.watchers, h.nudged = map[Topic]map[*Watcher]struct{}{}, map[Topic]struct{}{}
	}
	w.topics = topics
	for _, topic := range topics {
		if h.watchers[topic] == nil {
			h.watchers[topic] = map[*Watcher]struct{}{}
		}
		h.watchers[topic][w] = struct{}{}
	}
}

// Count returns how many watchers follow a topic.
func (h *Hub) Count(topic Topic) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.watchers[topic])
}

// Wake wakes a topic's watchers now.
func (h *Hub) Wake(topic Topic) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.wake(topic)
}

// Nudge wakes a topic's watchers soon, and once for any number of nudges until then.
func (h *Hub) Nudge(topic Topic) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.watchers[topic]) == 0 {
		return
	}
	h.nudged[topic] = struct{}{}
	if !h.resting {
		h.resting = true
		go h.wakeNudged()
	}
}

func (h *Hub) wakeNudged() {
	h.mu.Lock()
	defer h.mu.Unlock()
	woken := 0
	for topic := range h.nudged {
		woken += h.wake(topic)
	}
	clear(h.nudged)
	if h.resting = woken > 0; h.resting {
		time.AfterFunc(leastRest+time.Duration(woken)*restPerWatcher, h.wakeNudged)
	}
}

func (h *Hub) wake(topic Topic) (woken int) {
	for w := range h.watchers[topic] {
		select {
		case w.Woken <- struct{}{}:
			woken++
		default:
		}
	}
	return woken
}

// Package cache is a bounded cache that a slow reader cannot fill with stale values.
package cache

import (
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Cache keeps the values most recently used. Writers call Forget after they commit.
type Cache[K comparable, V any] struct {
	mu     sync.Mutex
	values *simplelru.LRU[K, V]
	// forgets tells a load that began before a Forget from one that began after.
	forgets uint64
}

// New returns a cache of at most size values.
func New[K comparable, V any](size int) *Cache[K, V] {
	values, _ := simplelru.NewLRU[K, V](size, nil)
	return &Cache[K, V]{values: values}
}

// Get returns a key's value, from load if it is not cached. What load does not find is not cached.
func (c *Cache[K, V]) Get(key K, load func() (V, bool, error)) (V, bool, error) {
	c.mu.Lock()
	value, found := c.values.Get(key)
	forgets := c.forgets
	c.mu.Unlock()
	if found {
		return value, true, nil
	}
	value, found, err := load()
	if found && err == nil {
		c.fill(forgets, func() { c.values.Add(key, value) })
	}
	return value, found, err
}

// GetAll returns a value for each key, with one call to load for those not cached.
// A key that load does not find gets the zero value.
func (c *Cache[K, V]) GetAll(keys []K, load func(missing []K) (map[K]V, error)) ([]V, error) {
	values := make([]V, len(keys))
	var missing []K
	var missingAt []int
	c.mu.Lock()
	forgets := c.forgets
	for i, key := range keys {
		var found bool
		if values[i], found = c.values.Get(key); !found {
			missing, missingAt = append(missing, key), append(missingAt, i)
		}
	}
	c.mu.Unlock()
	if len(missing) == 0 {
		return values, nil
	}
	loaded, err := load(missing)
	if err != nil {
		return nil, err
	}
	for _, i := range missingAt {
		values[i] = loaded[keys[i]]
	}
	c.fill(forgets, func() {
		for key, value := range loaded {
			c.values.Add(key, value)
		}
	})
	return values, nil
}

// Forget drops a key.
func (c *Cache[K, V]) Forget(key K) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.forgets++
	c.values.Remove(key)
}

func (c *Cache[K, V]) fill(forgetsBeforeLoad uint64, add func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.forgets == forgetsBeforeLoad {
		add()
	}
}

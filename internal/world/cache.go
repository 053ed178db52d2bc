package world

import "sync"

// A Cache makes the value for each key once. It is safe for concurrent use, and the zero
// Cache is empty.
type Cache[K comparable, V any] struct{ entries sync.Map }

// A cacheEntry is not a sync.OnceValue, for which every call of Get would have to allocate its function.
type cacheEntry[V any] struct {
	once  sync.Once
	value V
}

// Get returns the value for a key. Only the first caller makes it.
func (c *Cache[K, V]) Get(key K, create func() V) V {
	cached, isCached := c.entries.Load(key)
	if !isCached {
		cached, _ = c.entries.LoadOrStore(key, new(cacheEntry[V]))
	}
	e, _ := cached.(*cacheEntry[V]) // The map holds nothing else.
	e.once.Do(func() { e.value = create() })
	return e.value
}

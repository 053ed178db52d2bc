package combine

import (
	"maps"
	"slices"
	"sync"
	"time"
)

// Etags have no order, so a read that does not carry the etag of the client's
// last write may be newer than that write, or older. A history therefore keeps
// the value that was written. If the edits have nothing to do on the read and
// nothing to do on that value, it does not matter which is the newer. Otherwise
// a write under the etag of the read settles it.

// maxVersions is how many versions a history compares edits with. With more than
// that, it doubts every read.
const maxVersions = 4

// A history is kept for at least historyLife after its last write. Nothing is
// dropped until there are minSweep histories.
const (
	historyLife = time.Hour
	minSweep    = 64
)

// A version is a value that the client has written, or may have.
type version[T any] struct {
	value T
	// etag is the one that the server gave to value, or "" if that is not known.
	etag string
}

type history[T any] struct {
	// versions holds the last write that was accepted, and then any later ones
	// whose fate is not known.
	versions []*version[T]
	// replaced is the etag that the last write should have replaced, and
	// writtenAt is the time of that write.
	replaced  string
	writtenAt time.Time
}

// histories holds the history of each resource, by name.
type histories[T Model[T]] struct {
	mu      sync.Mutex
	byName  map[string]*history[T]
	sweepAt int
}

// sending records a value before it is sent, so that a write that is abandoned
// halfway is remembered too.
func (hs *histories[T]) sending(name string, value T) *version[T] {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	if hs.byName[name] == nil {
		hs.sweep()
		hs.byName[name] = &history[T]{}
	}
	h, sent := hs.byName[name], &version[T]{value: value}
	surplus := max(len(h.versions)-(maxVersions+1), 0)
	h.versions = append(slices.Delete(h.versions, 0, surplus), sent)
	h.replaced, h.writtenAt = "", time.Now()
	return sent
}

// sweep drops old histories each time that their number has doubled.
func (hs *histories[T]) sweep() {
	if hs.byName == nil {
		hs.byName = map[string]*history[T]{}
	}
	if len(hs.byName) < max(hs.sweepAt, minSweep) {
		return
	}
	maps.DeleteFunc(hs.byName, func(_ string, h *history[T]) bool { return time.Since(h.writtenAt) > historyLife })
	hs.sweepAt = 2 * len(hs.byName)
}

// with calls use with the history of a resource, if it has one.
func (hs *histories[T]) with(name string, use func(*history[T])) {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	if h := hs.byName[name]; h != nil {
		use(h)
	}
}

// refused forgets a write that certainly changed nothing.
func (hs *histories[T]) refused(name string, sent *version[T]) {
	hs.with(name, func(h *history[T]) {
		h.versions = slices.DeleteFunc(h.versions, func(v *version[T]) bool { return v == sent })
	})
}

// accepted records what a write stored. Every write that was sent before it is
// then either overwritten, or bound to fail on its etag.
func (hs *histories[T]) accepted(name string, sent *version[T], stored version[T]) {
	hs.with(name, func(h *history[T]) {
		if i := slices.Index(h.versions, sent); i >= 0 {
			h.versions = slices.Replace(h.versions, 0, i+1, &stored)
		}
	})
}

// replacing records that a read with this etag is probably out of date.
func (hs *histories[T]) replacing(name, etag string) {
	hs.with(name, func(h *history[T]) { h.replaced, h.writtenAt = etag, time.Now() })
}

// lags reports whether live is the version that the client replaced less than
// lag ago. That is a reason to read again but proves nothing, because a service
// that is made anew can reuse an etag.
func (hs *histories[T]) lags(name string, live T, lag time.Duration) bool {
	lags := false
	hs.with(name, func(h *history[T]) {
		lags = h.replaced != "" && h.replaced == live.Etag() && time.Since(h.writtenAt) < lag
	})
	return lags
}

// rivals returns the values that the client has written and that may be newer
// than live. If there are any, live may be a stale read.
func (hs *histories[T]) rivals(name string, live T) []T {
	var rivals []T
	hs.with(name, func(h *history[T]) {
		for _, v := range h.versions {
			if v.etag == "" || v.etag != live.Etag() {
				rivals = append(rivals, v.value)
			}
		}
	})
	return rivals
}

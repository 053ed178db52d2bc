package combine

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/gcpcanon/gcpcanon/internal/retry"
)

// send makes one write request, and keeps the history and the calls' tallies.
func (r *round[T]) send(d *draft[T]) (stored T, err error) {
	name := r.resource.Name
	if !r.commit(d) {
		return stored, errWithdrawn
	}
	r.settings.Log(r.ctx, slog.LevelDebug, "writing", slog.Int("edits", len(d.changers)))
	sent := r.histories().sending(name, d.desired)
	answer, err := r.resource.Write(r.ctx, d.live, d.desired)
	refused := retry.WasRefused(err)
	if refused {
		r.histories().refused(name, sent)
	}
	// Without an answer from the server, the write is likely to be on its way.
	if d.changed() && !refused && retry.Status(err) == 0 {
		r.histories().replacing(name, d.live.Etag())
	}
	r.lane.each(r.calls, func(c *call[T]) {
		c.writing = err == nil
		// If only the reply was lost, the next round finds nothing left to do.
		if !refused && d.changes[c] != nil {
			c.change = d.changes[c]
		}
	})
	switch {
	case err != nil:
		return stored, retry.Explain(err)
	case answer == nil:
		return r.readBack(sent, d.live)
	}
	stored = *answer
	r.histories().accepted(name, sent, version[T]{stored, stored.Etag()})
	if stored.Etag() == d.live.Etag() {
		r.histories().replacing(name, "")
	}
	return stored, nil
}

// errWithdrawn means that a draft was not sent. No caller ever sees it.
var errWithdrawn = errors.New("a caller left before its edit was sent")

// commit tells the calls that a draft is on its way, unless one whose edit is in
// it has gone. That caller was told that nothing had been sent.
func (r *round[T]) commit(d *draft[T]) bool {
	r.lane.queue.mu.Lock()
	defer r.lane.queue.mu.Unlock()
	if r.ctx.Err() != nil || slices.ContainsFunc(d.changers, (*call[T]).hasLeft) {
		return false
	}
	for _, c := range r.calls {
		if c.isGone {
			continue
		}
		c.writing = true
		if !d.changed() || d.changes[c] != nil {
			c.writes++
		}
	}
	return true
}

// errReadBack marks the failure of the read after a write that was accepted.
var errReadBack = errors.New("the write was stored, but reading it back failed")

// readBack finds out what a write that was accepted has stored.
func (r *round[T]) readBack(sent *version[T], replaced T) (T, error) {
	written := version[T]{value: sent.value}
	stored, err := retry.Read(r.ctx, r.settings, r.read)
	if err == nil {
		// If the read does not hold what was written, it may be older than the
		// write. Its etag is therefore recorded only when the two agree.
		_, differs, planErr := r.resource.Plan(stored, sent.value)
		switch {
		case planErr == nil && !differs:
			written.etag = stored.Etag()
		case stored.Etag() == replaced.Etag():
			stored = sent.value
		}
	}
	r.histories().accepted(r.resource.Name, sent, written)
	if err != nil {
		return stored, fmt.Errorf("%w: %w", errReadBack, err)
	}
	return stored, nil
}

package combine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/googleapis/gax-go/v2"

	"github.com/gcpcanon/gcpcanon/internal/retry"
)

// gatherPause is the longest pause between one write and the next. It lets the
// callers who were just served come back with their next edits. The first round
// of a lane does not take it, so a lone caller waits for nobody.
const gatherPause = 20 * time.Millisecond

// A lane holds the calls that compete for one etag.
type lane[T Model[T]] struct {
	queue *Queue[T]
	key   string
	// stopped is closed when the lane's goroutine ends.
	stopped chan struct{}

	// The queue's mutex guards these fields. Once a lane has become empty, no
	// call can join it.
	waiting     []*call[T]
	cancelRound context.CancelFunc

	// Only the lane's goroutine uses these.
	pacer   retry.Pacer
	gathers bool // the last round ended with a write that was accepted
	groups  int
}

// join puts a call at the end of its lane, or alone into a lane that nobody else
// can join.
func (q *Queue[T]) join(c *call[T], alone bool) *lane[T] {
	q.mu.Lock()
	defer q.mu.Unlock()
	key := cmp.Or(c.resource.EtagOwner, c.resource.Name)
	if l := q.lanes[key]; l != nil && !alone {
		l.waiting = append(l.waiting, c)
		return l
	}
	l := &lane[T]{queue: q, key: key, stopped: make(chan struct{}), waiting: []*call[T]{c}, cancelRound: func() {}}
	if q.lanes == nil {
		q.lanes = map[string]*lane[T]{}
	}
	if !alone {
		q.lanes[key] = l
	}
	go l.serve()
	return l
}

// leave takes a call out of the lane. Whoever finds the lane empty waits for its
// goroutine, so that this does not outlive the calls.
func (l *lane[T]) leave(c *call[T]) {
	l.dismiss(c)
	if l.size() == 0 {
		<-l.stopped
	}
}

// dismiss takes a call out of the lane without an outcome, unless it has one.
func (l *lane[T]) dismiss(c *call[T]) {
	l.queue.mu.Lock()
	defer l.queue.mu.Unlock()
	if !c.isGone {
		c.isGone = true
		close(c.gone)
		l.sweep()
	}
}

// sweep drops the calls that are gone, and stops any work that was only for
// them. The mutex must be held.
func (l *lane[T]) sweep() {
	l.waiting = slices.DeleteFunc(l.waiting, func(c *call[T]) bool { return c.isGone })
	if !slices.ContainsFunc(l.waiting, func(c *call[T]) bool { return c.inRound }) {
		l.cancelRound()
	}
	if len(l.waiting) == 0 && l.queue.lanes[l.key] == l {
		delete(l.queue.lanes, l.key)
	}
}

// each calls visit, with the mutex held, for the calls that are still waiting.
// visit may finish them.
func (l *lane[T]) each(calls []*call[T], visit func(*call[T])) {
	l.queue.mu.Lock()
	defer l.queue.mu.Unlock()
	for _, c := range calls {
		if !c.isGone {
			visit(c)
		}
	}
	l.sweep()
}

// finish gives a call its outcome. It may be called only from [lane.each].
func (c *call[T]) finish(stored T, err error) {
	c.stored, c.err = stored, err
	c.finished, c.isGone = true, true
	close(c.gone)
}

// fail finishes calls with one error.
func (l *lane[T]) fail(err error, calls ...*call[T]) {
	var none T
	l.each(calls, func(c *call[T]) { c.finish(none, err) })
}

// serve runs rounds until nobody waits.
func (l *lane[T]) serve() {
	var r *round[T]
	defer func() {
		if r == nil {
			close(l.stopped)
			return
		}
		// A caller's own store has panicked or ended this goroutine. Nobody could
		// recover from that here, so it becomes the error of the round's calls.
		err := errors.New("the store ended its goroutine")
		if reason := recover(); reason != nil {
			err = panicError("the store", reason)
		}
		l.fail(err, r.calls...)
		go l.serve()
	}()
	for {
		r = l.nextRound()
		if r == nil {
			return
		}
		if l.gathers {
			l.gathers = false
			_ = gax.Sleep(r.ctx, min(gatherPause, r.settings.Initial)) // It fails only if these callers have left.
			continue
		}
		r.run()
	}
}

// nextRound starts a round for the first call and all that may share its write.
// It returns nil if nobody waits.
func (l *lane[T]) nextRound() *round[T] {
	l.queue.mu.Lock()
	defer l.queue.mu.Unlock()
	l.cancelRound()
	if len(l.waiting) == 0 {
		return nil
	}
	first := l.waiting[0]
	r := &round[T]{lane: l, resource: first.resource, settings: first.options.Settings}
	// Requests carry the values of the first caller's context, but they go on
	// for as long as any of the round's callers waits.
	r.ctx, l.cancelRound = context.WithCancel(context.WithoutCancel(first.ctx))
	for _, c := range l.waiting {
		c.inRound = c.sharesWith(first)
		if c.inRound {
			r.calls = append(r.calls, c)
		}
	}
	return r
}

// admitLatecomers adds to a round the calls that have come since it began.
func (l *lane[T]) admitLatecomers(r *round[T]) {
	l.queue.mu.Lock()
	defer l.queue.mu.Unlock()
	for _, c := range l.waiting {
		if !c.inRound && c.sharesWith(r.calls[0]) {
			c.inRound = true
			r.calls = append(r.calls, c)
		}
	}
}

// yield moves the calls for one resource behind those for any other, so that a
// resource whose writes keep failing does not block the lane.
func (l *lane[T]) yield(name string) {
	l.queue.mu.Lock()
	defer l.queue.mu.Unlock()
	var others, own []*call[T]
	for _, c := range l.waiting {
		if c.resource.Name == name {
			own = append(own, c)
		} else {
			others = append(others, c)
		}
	}
	l.waiting = slices.Concat(others, own)
}

// regroup makes calls a group that shares no write with any other call.
func (l *lane[T]) regroup(calls []*call[T]) {
	l.groups++
	l.each(calls, func(c *call[T]) { c.group = l.groups })
}

// size returns the number of calls that wait.
func (l *lane[T]) size() int {
	l.queue.mu.Lock()
	defer l.queue.mu.Unlock()
	return len(l.waiting)
}

package combine

import (
	"context"
	"errors"

	"github.com/gcpcanon/gcpcanon/internal/retry"
)

// errSlowEdit sends a call to a lane of its own. No caller ever sees it.
var errSlowEdit = errors.New("the edit holds up other callers")

// A call is one caller's place in a lane.
type call[T Model[T]] struct {
	ctx      context.Context
	resource Resource[T]
	options  Options

	// The lane sends a value on asks, and the caller answers with its edit of it.
	asks    chan T
	answers chan answer[T]
	// gone is closed when the call is no longer in its lane.
	gone chan struct{}

	// The queue's mutex guards the rest. None of it changes once the call is gone.
	tally[T]
	isGone  bool
	inRound bool // the lane's current round is on this call's behalf
	writing bool // a write on this call's behalf is under way
	// group is zero until a refused write splits the calls that shared it.
	group int
	// probed says that the server was seen to accept a write with no edit in it,
	// or at least to refuse it for another reason.
	probed bool

	finished bool // the lane has given the outcome below
	stored   T
	err      error
}

// A tally is what a call's attempts have come to so far.
type tally[T any] struct {
	budget retry.Budget
	writes int
	// etag is that of the read behind the last write.
	etag string
	// change is the call's part in the last write that may have taken effect.
	change *change[T]
}

// A change is the effect of one edit.
type change[T any] struct{ before, after T }

type answer[T any] struct {
	edited T
	err    error
}

func newCall[T Model[T]](ctx context.Context, resource Resource[T], options Options) *call[T] {
	return &call[T]{
		ctx: ctx, resource: resource, options: options,
		asks: make(chan T), answers: make(chan answer[T], 1), gone: make(chan struct{}),
	}
}

// attend runs the edit whenever the lane asks, until the call is finished or its
// context ends.
func (c *call[T]) attend(l *lane[T], edit func(T) (T, error)) {
	// This is deferred because an edit can end its goroutine, as t.Fatal does.
	defer l.leave(c)
	for {
		select {
		case value := <-c.asks:
			edited, err := Apply(edit, value)
			c.answers <- answer[T]{edited, err}
		case <-c.gone:
			return
		case <-c.ctx.Done():
			return
		}
	}
}

// hasLeft reports whether the caller no longer wants its edit to be written.
func (c *call[T]) hasLeft() bool {
	select {
	case <-c.gone:
		return true
	default:
		return c.ctx.Err() != nil
	}
}

// sharesWith reports whether two calls may go into one write.
func (c *call[T]) sharesWith(other *call[T]) bool {
	return c.resource.Name == other.resource.Name && c.resource.View == other.resource.View && c.group == other.group
}

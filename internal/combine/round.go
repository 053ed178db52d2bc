package combine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/googleapis/gax-go/v2"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/retry"
)

// A read that lags behind the client's own write is repeated, for up to twice
// the Initial pause of the backoff, before it is believed.
const (
	lagInInitialPauses = 2
	rereadsPerPause    = 4
	longestLag         = time.Minute
)

var errNoEtag = fmt.Errorf("%w: the resource was read without an etag, so a write could erase someone else's", gcpcanon.ErrInvalid)

// A round is one attempt on behalf of the calls that share a write.
type round[T Model[T]] struct {
	lane *lane[T]
	// ctx ends when all of the calls are gone.
	ctx   context.Context
	calls []*call[T]
	// These fields are taken from the first call of the round.
	resource Resource[T]
	settings retry.Settings
}

func (r *round[T]) histories() *histories[T] { return &r.lane.queue.histories }

func (r *round[T]) run() {
	r.settings.Log(r.ctx, slog.LevelDebug, "reading", slog.Int("callers", len(r.calls)))
	live, err := r.read(r.ctx)
	switch cause := retry.OfRead(err); {
	case r.ctx.Err() != nil:
		return
	case err != nil && cause == retry.Final:
		r.lane.fail(retry.Explain(err), r.calls...)
		return
	case err != nil:
		r.retry(cause, retry.Explain(err), "")
		return
	}

	// A call that arrived after the read began may be newer than what was read. A
	// write under the etag proves that the read is still current. If the round
	// writes nothing, there is no such proof, so those calls wait for the next
	// round.
	early := r.calls
	r.lane.admitLatecomers(r)
	d := r.draft(live)
	rivals := r.histories().rivals(r.resource.Name, live)
	if len(rivals) == 0 {
		r.failOnLive(d, early)
	}
	if d.changed() || r.needsConfirming(d, rivals) {
		r.write(d)
		return
	}
	r.lane.each(early, func(c *call[T]) { c.finish(live, d.failures[c]) })
}

// read reads the resource, and waits a little for the client's own write to show.
func (r *round[T]) read(ctx context.Context) (T, error) {
	initial := min(r.settings.Initial, longestLag/lagInInitialPauses)
	for {
		live, err := r.resource.Read(ctx)
		if err != nil || !r.histories().lags(r.resource.Name, live, lagInInitialPauses*initial) {
			return live, err
		}
		pause := initial/rereadsPerPause + 1
		r.settings.Log(ctx, slog.LevelDebug, "pausing", slog.String("cause", "stale read"), slog.Duration("pause", pause.Round(time.Millisecond)))
		if err := gax.Sleep(ctx, pause); err != nil {
			return live, err
		}
	}
}

// failOnLive finishes the calls whose edits failed on the value that was read.
// An edit that failed on top of another's change must wait for the write: if
// that change is refused, it gets another chance.
func (r *round[T]) failOnLive(d *draft[T], calls []*call[T]) {
	var none T
	if first := slices.IndexFunc(calls, func(c *call[T]) bool { return d.changes[c] != nil }); first >= 0 {
		calls = calls[:first]
	}
	r.lane.each(calls, func(c *call[T]) {
		if err := d.failures[c]; err != nil {
			c.finish(none, err)
		}
	})
}

// needsConfirming reports whether a draft that changes nothing must be proved
// by a write. rivals are the client's own writes that may be newer than the
// read. An edit that failed needs the same proof as one that succeeded, because
// a caller may take "not found" to mean that its work is done.
func (r *round[T]) needsConfirming(d *draft[T], rivals []T) bool {
	asked := slices.ContainsFunc(r.calls, func(c *call[T]) bool {
		return c.options.Confirm && !c.hasLeft() && d.failures[c] == nil
	})
	if asked || len(rivals) > maxVersions {
		return true
	}
	return slices.ContainsFunc(rivals, func(rival T) bool {
		other := r.draft(rival)
		return other.changed() || slices.ContainsFunc(r.calls, func(c *call[T]) bool {
			return !c.hasLeft() && (d.failures[c] == nil) != (other.failures[c] == nil)
		})
	})
}

// write sends a draft, and gives each call its outcome or another attempt.
func (r *round[T]) write(d *draft[T]) {
	if d.live.Etag() == "" {
		r.refuse(d, errNoEtag)
		return
	}
	stored, err := r.send(d)
	switch cause := retry.OfWrite(err); {
	case r.ctx.Err() != nil || errors.Is(err, errWithdrawn):
		// The callers who are still waiting get a new round.
	case err == nil:
		r.lane.pacer = retry.Pacer{}
		r.lane.gathers = true
		r.lane.each(r.calls, func(c *call[T]) { c.finish(stored, d.failures[c]) })
	case errors.Is(err, errReadBack) || cause == retry.Final && errors.Is(err, gcpcanon.ErrUnconfirmed):
		r.lane.fail(err, r.calls...)
	case cause == retry.Final:
		r.isolate(d, err)
	default:
		r.retry(cause, err, d.live.Etag())
	}
}

// refuse returns an error to the calls whose edits a refused write was for. The
// other calls get a new round.
func (r *round[T]) refuse(d *draft[T], err error) {
	if d.changed() {
		r.lane.fail(err, d.changers...)
		return
	}
	r.lane.fail(err, r.calls...)
}

// retry charges a failed attempt to each call, and pauses for those who go on.
// etag is that of the round's read, if there was one.
func (r *round[T]) retry(cause retry.Cause, err error, etag string) {
	var none T
	r.lane.each(r.calls, func(c *call[T]) {
		// If the quota is used up while the etag keeps changing, other writers are
		// getting through. This call is then only waiting for its turn, so the
		// attempt counts as lost to them.
		lostToOthers := cause == retry.Conflict || cause == retry.Throttled && c.etag != "" && c.etag != etag
		if etag != "" {
			c.etag = etag
		}
		if gaveUp := c.budget.Spend(c.options.Settings, err, lostToOthers); gaveUp != nil {
			c.finish(none, gaveUp)
		}
	})
	r.lane.yield(r.resource.Name)
	if r.ctx.Err() == nil {
		_ = r.lane.pacer.Wait(r.ctx, r.settings, cause, err) // It fails only if these callers have left.
	}
}

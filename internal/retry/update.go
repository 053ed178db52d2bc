package retry

import (
	"context"

	"github.com/gcpcanon/gcpcanon"
)

// A Cycle is how one kind of resource is read, edited and written.
type Cycle[T any] struct {
	Read func(context.Context) (T, error)
	// Plan applies the caller's edit. It returns nil for nothing to write.
	Plan func(live T) (*Write[T], error)
	// IsStale recognises the API's own ways to say that live is out of date.
	IsStale func(err error, live T) bool
}

// A Write is a planned change.
type Write[T any] struct {
	Diff gcpcanon.Diff
	// Send returns what is stored, or nil if that takes another read.
	Send func(context.Context) (*T, error)
}

// Update reads, plans and writes, and starts again from a fresh read when the
// write conflicts or its fate is unknown.
func Update[T any](ctx context.Context, b gcpcanon.Backoff, cycle Cycle[T]) (gcpcanon.WriteResult[T], error) {
	var result gcpcanon.WriteResult[T]
	accepted := false
	err := Do(ctx, b, func() (again bool, err error) {
		live, err := cycle.Read(ctx)
		if result.Stored = live; err != nil || accepted {
			return IsTransient(err), err
		}
		write, err := cycle.Plan(live)
		if err != nil || write == nil {
			return false, err
		}
		result.Writes++
		stored, err := write.Send(ctx)
		if err == nil || isUncertain(err) {
			// If the reply was lost, the next read finds nothing left to do.
			result.Diff, result.Written = write.Diff, true
		}
		if err != nil {
			return IsTransient(err) || IsConflict(err) || cycle.IsStale(err, live), err
		}
		if accepted = true; stored != nil {
			result.Stored = *stored
			return false, nil
		}
		result.Stored, err = cycle.Read(ctx)
		return IsTransient(err), err
	})
	if err != nil {
		return gcpcanon.WriteResult[T]{}, err
	}
	return result, nil
}

// Read calls read until it does not fail transiently.
func Read[T any](ctx context.Context, b gcpcanon.Backoff, read func(context.Context) (T, error)) (value T, err error) {
	err = Do(ctx, b, func() (again bool, err error) {
		value, err = read(ctx)
		return IsTransient(err), err
	})
	return value, err
}

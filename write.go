package gcpcanon

import (
	"fmt"
	"time"
)

// Backoff says how a safe write waits between attempts. Each pause is random,
// up to a ceiling that starts at Initial and grows by Multiplier until Max. A
// Retry-After from the server is added to it. A field left zero takes the
// default of the API; docs/writes.md lists those.
type Backoff struct {
	Initial     time.Duration
	Max         time.Duration
	Multiplier  float64
	MaxAttempts int
}

// A WriteResult is the outcome of a safe write. With an error it is zero.
type WriteResult[T any] struct {
	// Stored is what the server holds now.
	Stored T
	// Diff is what this write changed, without what others changed meanwhile.
	// It is empty if only twin rules were removed.
	Diff Diff
	// Written is false if there was nothing to write.
	Written bool
	// Writes counts the write requests that were sent, refused ones included.
	Writes int
}

// A RetryError means that a safe write ran out of attempts or time. After a
// lost reply its last write may have taken effect, and calling again is safe.
type RetryError struct {
	Attempts int
	// Last is why the last attempt failed. For an answer from Google it wraps a
	// *googleapi.Error.
	Last error
	// Context is the context's error, if that ended the retries.
	Context error
}

// Error says how many attempts were made, and why the last one failed.
func (e *RetryError) Error() string {
	if e.Context != nil {
		return fmt.Sprintf("%v after %d attempts: %v", e.Context, e.Attempts, e.Last)
	}
	return fmt.Sprintf("gave up after %d attempts: %v", e.Attempts, e.Last)
}

// Unwrap returns Last, and Context if it is set.
func (e *RetryError) Unwrap() []error {
	if e.Context != nil {
		return []error{e.Last, e.Context}
	}
	return []error{e.Last}
}

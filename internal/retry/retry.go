// Package retry is the one retry loop, and the read-edit-write cycle on it.
package retry

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/googleapis/gax-go/v2"
	"google.golang.org/api/googleapi"

	"github.com/gcpcanon/gcpcanon"
)

// Default is the backoff for IAM policies and functions.
var Default = gcpcanon.Backoff{Initial: time.Second, Max: time.Minute, Multiplier: 4, MaxAttempts: 12}

// longestRetryAfter bounds how long a server can make the loop wait, unless the
// caller's Max is longer.
const longestRetryAfter = 10 * time.Minute

// WithDefaults fills the fields of b that are zero or make no sense.
func WithDefaults(b, defaults gcpcanon.Backoff) gcpcanon.Backoff {
	b.Max = cmp.Or(max(b.Max, 0), max(defaults.Max, b.Initial))
	b.Initial = min(cmp.Or(max(b.Initial, 0), defaults.Initial), b.Max)
	b.MaxAttempts = cmp.Or(max(b.MaxAttempts, 0), defaults.MaxAttempts)
	if !(b.Multiplier >= 1) {
		b.Multiplier = defaults.Multiplier
	}
	return b
}

// Do calls attempt until it succeeds, reports an error as not worth another
// try, or the backoff or the context runs out.
func Do(ctx context.Context, b gcpcanon.Backoff, attempt func() (again bool, err error)) error {
	b = WithDefaults(b, Default)
	pauses := gax.Backoff{Initial: b.Initial, Max: b.Max, Multiplier: b.Multiplier}
	var last error
	for attempts := 1; ; attempts++ {
		again, err := attempt()
		switch {
		case err == nil:
			return nil
		case last != nil && ctx.Err() != nil && errors.Is(err, ctx.Err()):
			return &gcpcanon.RetryError{Attempts: attempts, Last: last, Context: ctx.Err()}
		case !again:
			return err
		}
		last = err
		asked := retryAfter(err)
		if attempts >= b.MaxAttempts || asked > max(b.Max, longestRetryAfter) {
			return &gcpcanon.RetryError{Attempts: attempts, Last: err}
		}
		if ended := gax.Sleep(ctx, asked+pauses.Pause()); ended != nil {
			return &gcpcanon.RetryError{Attempts: attempts, Last: err, Context: ended}
		}
	}
}

func retryAfter(err error) time.Duration {
	apiErr, ok := errors.AsType[*googleapi.Error](err)
	if !ok {
		return 0
	}
	header := apiErr.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if when, err := http.ParseTime(header); err == nil {
		return max(time.Until(when), 0)
	}
	return 0
}

// Code returns the HTTP status of an answer from Google, or 0.
func Code(err error) int {
	if apiErr, ok := errors.AsType[*googleapi.Error](err); ok {
		return apiErr.Code
	}
	return 0
}

// IsConflict reports whether the status says that someone else wrote first.
func IsConflict(err error) bool {
	return Code(err) == http.StatusConflict || Code(err) == http.StatusPreconditionFailed
}

// IsTransient reports whether the same request may succeed later.
func IsTransient(err error) bool { return Code(err) == http.StatusTooManyRequests || isUncertain(err) }

// isUncertain reports whether a request that failed so may yet have been
// carried out.
func isUncertain(err error) bool {
	switch Code(err) {
	case http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	if _, broken := errors.AsType[*net.OpError](err); broken || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return true
	}
	// Other failures of the transport, such as bad credentials, do not pass.
	urlErr, ok := errors.AsType[*url.Error](err)
	return ok && urlErr.Timeout()
}

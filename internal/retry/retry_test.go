package retry_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/api/googleapi"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/retry"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// pausesOf fails with err every time, and returns the pauses in virtual time.
func pausesOf(ctx context.Context, b gcpcanon.Backoff, err error) (pauses []time.Duration, _ error) {
	last := time.Now()
	err = retry.Do(ctx, b, func() (bool, error) {
		pauses, last = append(pauses, time.Since(last)), time.Now()
		return retry.IsTransient(err), err
	})
	return pauses[1:], err
}

func TestBackoffIsBoundedAndHasJitter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		busy := &googleapi.Error{Code: http.StatusServiceUnavailable}
		pauses, err := pausesOf(t.Context(), gcpcanon.Backoff{Initial: time.Second, Max: 8 * time.Second, Multiplier: 2, MaxAttempts: 50}, busy)
		distinct := map[time.Duration]bool{}
		for i, pause := range pauses {
			if distinct[pause] = true; pause > time.Second<<min(i, 3) {
				t.Errorf("pause %d is %v", i, pause)
			}
		}
		gaveUp, _ := errors.AsType[*gcpcanon.RetryError](err)
		testutil.Is(t, []any{gaveUp.Attempts, len(distinct) > 40, errors.Is(err, busy)}, "[50 true true]")

		pauses, _ = pausesOf(t.Context(), gcpcanon.Backoff{Initial: -1, Multiplier: 0.1, MaxAttempts: -1}, busy)
		testutil.Is(t, len(pauses)+1, retry.Default.MaxAttempts)
	})
}

func TestRetryAfterAndContextAreHonoured(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		after := func(value string) error {
			return &googleapi.Error{Code: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {value}}}
		}
		twice := gcpcanon.Backoff{Max: time.Second, MaxAttempts: 2}
		for _, value := range []string{time.Now().Add(90 * time.Second).UTC().Format(http.TimeFormat), "90"} {
			pauses, _ := pausesOf(t.Context(), twice, after(value))
			testutil.Is(t, pauses[0].Truncate(2*time.Second), 90*time.Second)
		}
		pauses, _ := pausesOf(t.Context(), twice, after("86400"))
		testutil.Is(t, pauses, "[]")

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := pausesOf(ctx, twice, after("90"))
		testutil.Is(t, []any{errors.Is(err, context.DeadlineExceeded), retry.Code(err)}, "[true 429]")
	})
}

func TestWhatIsTransient(t *testing.T) {
	for err, want := range map[error]bool{
		&googleapi.Error{Code: 429}: true, &googleapi.Error{Code: 503}: true, &url.Error{Err: io.EOF}: true,
		&googleapi.Error{Code: 400}: false, &googleapi.Error{Code: 403}: false, &googleapi.Error{Code: 404}: false,
		&url.Error{Err: errors.New("invalid_grant")}: false, &url.Error{Err: context.Canceled}: false,
	} {
		testutil.Is(t, []any{err, retry.IsTransient(err)}, []any{err, want})
	}
}

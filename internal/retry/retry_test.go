package retry_test

import (
	"bytes"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/googleapis/gax-go/v2/apierror"
	"google.golang.org/api/googleapi"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/retry"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// pausesOf fails with failure every time, and returns the pauses in virtual time.
func pausesOf(ctx context.Context, b gcpcanon.Backoff, failure error) ([]time.Duration, error) {
	var pauses []time.Duration
	last := time.Now()
	settings := retry.NewSettings(b, retry.Default, slog.New(slog.DiscardHandler), "")
	err := retry.Do(ctx, settings, func(context.Context) (retry.Cause, error) {
		pauses = append(pauses, time.Since(last))
		last = time.Now()
		return retry.OfWrite(failure), failure
	})
	return pauses[1:], err
}

func TestBackoffIsBoundedAndHasJitter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conflict := &googleapi.Error{Code: http.StatusConflict}
		pauses, err := pausesOf(t.Context(), gcpcanon.Backoff{Initial: time.Second, Max: 8 * time.Second, Multiplier: 2, MaxAttempts: 50}, conflict)
		distinct := map[time.Duration]bool{}
		for i, pause := range pauses {
			distinct[pause] = true
			if pause > time.Second<<min(i, 3) {
				t.Errorf("pause %d is %v", i, pause)
			}
		}
		testutil.Equal(t, len(distinct), 49)
		testutil.Fails(t, err, conflict)

		nonsense := gcpcanon.Backoff{Initial: -1, Max: -1, Multiplier: 0.1, MaxAttempts: -1, Timeout: -1}
		pauses, _ = pausesOf(t.Context(), nonsense, io.EOF)
		testutil.Equal(t, len(pauses), 11)
	})
}

func TestTheServersDelayAndTheContextAreHonoured(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		after := func(value string) error {
			return &googleapi.Error{Code: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {value}}}
		}
		date := time.Now().Add(90 * time.Second).UTC().Format(http.TimeFormat)
		detailed := testutil.Must(status.New(codes.ResourceExhausted, "").WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(90 * time.Second)}))
		twice := gcpcanon.Backoff{Max: time.Second, MaxAttempts: 2}
		for _, failure := range []error{after(date), after("90"), detailed.Err()} {
			pauses, _ := pausesOf(t.Context(), twice, failure)
			testutil.Equal(t, pauses[0].Truncate(time.Second), 90*time.Second)
		}
		pauses, _ := pausesOf(t.Context(), twice, after("86400"))
		testutil.Equal(t, pauses, nil)

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := pausesOf(ctx, twice, after("90"))
		testutil.Fails(t, err, context.DeadlineExceeded)
		testutil.Equal(t, retry.Status(err), http.StatusTooManyRequests)
	})
}

func TestCauses(t *testing.T) {
	grpcError := func(code codes.Code) error { return status.Error(code, "refused") }
	asAPIError := func(err error) error {
		apiErr, _ := apierror.FromError(err)
		return apiErr
	}
	for want, failures := range map[retry.Cause][]error{
		retry.Conflict: {
			&googleapi.Error{Code: 409}, &googleapi.Error{Code: 412}, gcpcanon.ErrConflict,
			grpcError(codes.Aborted), asAPIError(grpcError(codes.Aborted)), asAPIError(&googleapi.Error{Code: 409}),
			status.Error(codes.FailedPrecondition, "The ETag is stale"),
		},
		retry.Throttled: {&googleapi.Error{Code: 429}, grpcError(codes.ResourceExhausted)},
		retry.Unavailable: {
			&googleapi.Error{Code: 408}, &googleapi.Error{Code: 503}, &url.Error{Err: io.EOF}, &net.OpError{Op: "read", Err: io.ErrClosedPipe},
			grpcError(codes.Unavailable), grpcError(codes.DeadlineExceeded), grpcError(codes.Internal),
		},
		retry.Final: {
			&googleapi.Error{Code: 400}, &googleapi.Error{Code: 403}, &googleapi.Error{Code: 404},
			grpcError(codes.FailedPrecondition), grpcError(codes.AlreadyExists), grpcError(codes.Unknown), grpcError(codes.Canceled),
			&url.Error{Err: errors.New("invalid_grant")}, &url.Error{Err: context.Canceled}, &url.Error{Err: x509.UnknownAuthorityError{}},
			&net.OpError{Op: "dial", Err: &net.DNSError{IsNotFound: true}},
		},
	} {
		for _, failure := range failures {
			for _, err := range []error{failure, fmt.Errorf("in a store: %w", failure), retry.Explain(failure)} {
				if got := retry.OfWrite(err); got != want {
					t.Errorf("%v: got the cause %q, want %q", err, got, want)
				}
			}
		}
	}
}

func TestExplainKeepsWhatCallersAskOfAnError(t *testing.T) {
	original := &googleapi.Error{Code: http.StatusNotFound, Message: "gone"}
	explained := retry.Explain(original)
	_, keepsType := explained.(*googleapi.Error) //nolint:errorlint // Callers of Google's clients assert this type.
	testutil.Equal(t, keepsType, true)
	testutil.Equal(t, explained.Error(), original.Error())
	testutil.Fails(t, explained, gcpcanon.ErrNotFound)
	testutil.Fails(t, explained, original)

	explained = retry.Explain(status.Error(codes.Aborted, "stale"))
	testutil.Equal(t, status.Code(explained), codes.Aborted)
	testutil.Fails(t, explained, gcpcanon.ErrConflict)
	_, isAPIError := errors.AsType[*apierror.APIError](explained)
	testutil.Equal(t, isAPIError, true)
}

func TestLogsHideAnAddressInAName(t *testing.T) {
	var log bytes.Buffer
	settings := retry.NewSettings(gcpcanon.Backoff{}, retry.Default, slog.New(slog.NewTextHandler(&log, nil)), "projects/p/serviceAccounts/a@x.com")
	settings.Log(t.Context(), slog.LevelInfo, "pausing")
	if !strings.HasSuffix(log.String(), "resource=projects/p/serviceAccounts/REDACTED\n") {
		t.Error(log.String())
	}
}

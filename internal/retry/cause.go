package retry

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"

	"google.golang.org/api/googleapi"
	"google.golang.org/grpc/codes"

	"github.com/gcpcanon/gcpcanon"
)

// A Cause is why an attempt failed, as far as that decides what happens next.
// Its text goes into logs.
type Cause string

const (
	// Final means that another attempt would fail in the same way.
	Final Cause = "final"
	// Conflict means that someone else wrote first.
	Conflict Cause = "conflict"
	// Throttled means that the quota of writes is used up.
	Throttled Cause = "write quota"
	// ReadThrottled means that the quota of reads is used up.
	ReadThrottled Cause = "read quota"
	// Unavailable means that the server or the connection failed. A write that
	// ends so may have taken effect.
	Unavailable Cause = "unavailable"
	// Unsettled means that the resource is still changing: an operation is
	// running, a service is being replaced, or an account was just deleted.
	Unsettled Cause = "not settled"
)

// ErrOperationLost means that a write was accepted, but that its operation
// could not be followed to its end. Only a fresh read can tell what happened.
var ErrOperationLost = errors.New("the operation could not be followed")

// ErrReadAgain marks a refusal that a fresh read should cure, although no other
// writer caused it. Unlike a conflict, it uses up the attempts.
var ErrReadAgain = errors.New("the read is out of date")

// OfWrite returns the cause of a failed write, from any of Google's clients.
func OfWrite(err error) Cause {
	answer := answerIn(err)
	switch {
	case err == nil:
		return Final
	case errors.Is(err, ErrOperationLost):
		return Unavailable
	case errors.Is(err, ErrReadAgain):
		return Unsettled
	case answer.code == codes.AlreadyExists:
		// This error has the HTTP status of a conflict, but a fresh read would not
		// cure it.
		return Final
	case answer.isConflict() || errors.Is(err, gcpcanon.ErrConflict):
		return Conflict
	case answer.status == http.StatusTooManyRequests || isRateLimit(err):
		return Throttled
	case answer.status == 0 && isBrokenConnection(err):
		return Unavailable
	case slices.Contains(passingStatuses, answer.status) && !slices.Contains(lastingCodes, answer.code):
		return Unavailable
	}
	return Final
}

// isRateLimit recognises the 403 with which BigQuery asks a client to slow down.
func isRateLimit(err error) bool {
	httpErr, ok := errors.AsType[*googleapi.Error](err)
	return ok && httpErr != nil && slices.ContainsFunc(httpErr.Errors, func(item googleapi.ErrorItem) bool { return item.Reason == "rateLimitExceeded" })
}

// OfRead returns the cause of a failed read, from any of Google's clients.
func OfRead(err error) Cause {
	switch OfWrite(err) {
	case Throttled:
		return ReadThrottled
	case Unavailable:
		return Unavailable
	default:
		return Final
	}
}

// WasRefused reports whether a write that failed so certainly changed nothing.
func WasRefused(err error) bool {
	const clientClosedRequest = 499
	status := Status(err)
	isRefusal := status/100 == 4 && status != http.StatusRequestTimeout && status != clientClosedRequest
	isOwnRefusal := errors.Is(err, gcpcanon.ErrConflict) || errors.Is(err, gcpcanon.ErrLossy) || errors.Is(err, gcpcanon.ErrInvalid)
	return (isRefusal || isOwnRefusal) && !errors.Is(err, gcpcanon.ErrUnconfirmed)
}

// passingStatuses are the answers of a server that may do better next time.
var passingStatuses = []int{
	http.StatusRequestTimeout, http.StatusInternalServerError, http.StatusBadGateway,
	http.StatusServiceUnavailable, http.StatusGatewayTimeout,
}

// lastingCodes are the gRPC codes that map to the HTTP status 500 but are not
// worth a retry. Unknown is among them because gRPC gives it to any error that
// has no code of its own.
var lastingCodes = []codes.Code{codes.Unknown, codes.DataLoss}

// brokenConnectionTexts are how net/http reports a connection that ended under a
// request. It exports neither the values nor the types of these errors.
var brokenConnectionTexts = []string{
	"stream error: stream ID", // the HTTP/2 stream was reset
	"http2: server sent GOAWAY",
	"http2: Transport received GOAWAY",
	"http2: Transport received Server's graceful shutdown GOAWAY",
	"http2: client conn", // lost, closed or not usable
	"http: server closed idle connection",
}

// isBrokenConnection is false for the failures of a transport that do not pass,
// such as bad credentials, a bad certificate or a host that does not exist.
func isBrokenConnection(err error) bool {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookup.IsNotFound
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		const tlsAlert = "remote error"
		return op.Op != tlsAlert
	}
	if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() {
		return true
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, context.DeadlineExceeded) {
		return true
	}
	return slices.ContainsFunc(brokenConnectionTexts, func(text string) bool { return strings.Contains(err.Error(), text) })
}

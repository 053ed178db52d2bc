package retry

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/googleapis/gax-go/v2/apierror"
	"google.golang.org/api/googleapi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/gcpcanon/gcpcanon"
)

// httpStatuses gives the status that each of Google's error codes has over HTTP.
var httpStatuses = map[codes.Code]int{
	codes.Canceled:           499,
	codes.InvalidArgument:    http.StatusBadRequest,
	codes.DeadlineExceeded:   http.StatusGatewayTimeout,
	codes.NotFound:           http.StatusNotFound,
	codes.AlreadyExists:      http.StatusConflict,
	codes.PermissionDenied:   http.StatusForbidden,
	codes.ResourceExhausted:  http.StatusTooManyRequests,
	codes.FailedPrecondition: http.StatusBadRequest,
	codes.Aborted:            http.StatusConflict,
	codes.OutOfRange:         http.StatusBadRequest,
	codes.Unimplemented:      http.StatusNotImplemented,
	codes.Unavailable:        http.StatusServiceUnavailable,
	codes.Unauthenticated:    http.StatusUnauthorized,
}

// StatusOf returns the HTTP status for one of Google's error codes.
func StatusOf(code codes.Code) int {
	if status, ok := httpStatuses[code]; ok {
		return status
	}
	return http.StatusInternalServerError
}

// An OperationFailure is the code that an operation ended with. It is wrapped
// in the *googleapi.Error, and tells that error from a refusal of the request.
type OperationFailure codes.Code

func (f OperationFailure) Error() string { return "the operation failed: " + codes.Code(f).String() }

// An answer is a server's refusal, whichever client reported it. It is zero for
// an error that is not one.
type answer struct {
	status  int        // the HTTP status, or the one that stands for code
	code    codes.Code // OK if only the HTTP status is known
	message string
}

func answerIn(err error) answer {
	if httpErr, ok := errors.AsType[*googleapi.Error](err); ok && httpErr != nil {
		found := answer{status: httpErr.Code, message: httpErr.Message}
		if errors.Is(err, OperationFailure(codes.AlreadyExists)) {
			found.code = codes.AlreadyExists
		}
		return found
	}
	if apiErr, ok := errors.AsType[*apierror.APIError](err); ok && apiErr != nil && apiErr.HTTPCode() > 0 {
		return answer{status: apiErr.HTTPCode(), message: apiErr.Error()}
	}
	if s, ok := status.FromError(err); ok && s.Code() != codes.OK {
		return answer{StatusOf(s.Code()), s.Code(), s.Message()}
	}
	return answer{}
}

func (a answer) isConflict() bool {
	// gRPC has no code of its own for HTTP's 412. It uses FailedPrecondition,
	// which has many other causes too, so the message must mention the etag.
	staleEtag := a.code == codes.FailedPrecondition && strings.Contains(strings.ToLower(a.message), "etag")
	return staleEtag || a.status == http.StatusConflict || a.status == http.StatusPreconditionFailed
}

// Status returns the HTTP status of a server's answer, or 0 for any other error.
// For a gRPC status it is the one that the same failure has over HTTP.
func Status(err error) int { return answerIn(err).status }

// SameFailure reports whether two requests failed in the same way. Errors that
// are not a server's answer are compared by their text.
func SameFailure(a, b error) bool {
	if a == nil || b == nil {
		return false
	}
	if Status(a) == 0 {
		return a.Error() == b.Error()
	}
	return answerIn(a) == answerIn(b)
}

// Explain returns an error that also matches *apierror.APIError if it is a
// server's answer, and ErrNotFound or ErrConflict if the answer says so.
func Explain(err error) error {
	answer := answerIn(err)
	if answer.status == 0 {
		return err
	}
	if _, ok := errors.AsType[*apierror.APIError](err); !ok {
		if apiErr, ok := apierror.ParseError(err, false); ok {
			err = AlsoMatching(err, apiErr)
		}
	}
	switch {
	case answer.status == http.StatusNotFound:
		return AlsoMatching(err, gcpcanon.ErrNotFound)
	case answer.isConflict():
		return AlsoMatching(err, gcpcanon.ErrConflict)
	}
	return err
}

// AlsoMatching returns an error with the text of err that wraps both arguments.
// A *googleapi.Error stays one, because callers assert that type.
func AlsoMatching(err, other error) error {
	if errors.Is(err, other) {
		return err
	}
	both := &matching{err, other}
	httpErr, ok := err.(*googleapi.Error) //nolint:errorlint // Only the outermost type must be kept.
	if !ok {
		return both
	}
	copied := *httpErr
	copied.Wrap(both)
	return &copied
}

type matching struct{ err, other error }

func (m *matching) Error() string   { return m.err.Error() }
func (m *matching) Unwrap() []error { return []error{m.err, m.other} }

// askedDelay returns how long the server asked the client to wait, in a
// Retry-After header or a RetryInfo detail.
func askedDelay(err error) time.Duration {
	if httpErr, ok := errors.AsType[*googleapi.Error](err); ok {
		header := httpErr.Header.Get("Retry-After")
		if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
			return time.Duration(seconds) * time.Second
		}
		if when, err := http.ParseTime(header); err == nil {
			return max(time.Until(when), 0)
		}
	}
	if apiErr, ok := errors.AsType[*apierror.APIError](Explain(err)); ok {
		return max(apiErr.Details().RetryInfo.GetRetryDelay().AsDuration(), 0)
	}
	return 0
}

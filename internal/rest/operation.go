package rest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/go-json-experiment/json"
	"google.golang.org/api/googleapi"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/retry"
)

// operationName admits segments that cannot climb out of the path or end it.
var operationName = regexp.MustCompile(`^[\w=-][\w.:=-]*(/[\w=-][\w.:=-]*)+$`)

// httpStatus maps the code of a failed operation to the status that the same
// failure has over HTTP.
var httpStatus = map[int]int{1: 499, 3: 400, 4: 504, 5: 404, 6: 409, 7: 403, 8: 429, 9: 400, 10: 409, 11: 400, 12: 501, 14: 503, 16: 401}

// A deployment takes minutes; these allow it over half an hour.
const (
	maxPolls       = 1000
	maxPollPause   = 5 * time.Second
	pollsPerPause  = 20 // the first poll comes this much sooner than a first retry
	pollMultiplier = 1.5
)

var errRunning = errors.New("the operation is still running")

type operation struct {
	Name  string `json:"name"`
	Done  bool   `json:"done"`
	Error *struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	} `json:"error"`
}

// Patch sends a patch, and polls its operation until that is done. A failed
// operation is a *googleapi.Error. If it cannot be followed to its end, the
// error is ErrUnconfirmed and wraps no answer, so that it is not retried.
func (c *Client) Patch(ctx context.Context, version, name string, query url.Values, patch gcpcanon.Patch, b gcpcanon.Backoff) error {
	query.Set("updateMask", patch.UpdateMask())
	started, err := c.Call(ctx, http.MethodPatch, version+"/"+name, query, patch.Body)
	if err != nil {
		return err
	}
	var op operation
	if err := json.Unmarshal(started, &op); err != nil || !op.Done && !operationName.MatchString(op.Name) {
		return fmt.Errorf("%w: the answer %s is no operation", gcpcanon.ErrUnconfirmed, doc.Quote(string(started)))
	}
	path := version + "/" + op.Name
	polling := gcpcanon.Backoff{Initial: max(b.Initial/pollsPerPause, 1), Max: min(b.Max, maxPollPause), Multiplier: pollMultiplier, MaxAttempts: maxPolls}
	err = retry.Do(ctx, polling, func() (again bool, err error) {
		if op.Done {
			return false, nil
		}
		answer, err := c.Call(ctx, http.MethodGet, path, nil, nil)
		if err != nil {
			return retry.IsTransient(err), err
		}
		if err := json.Unmarshal(answer, &op); err != nil || op.Done {
			return false, err
		}
		return true, errRunning
	})
	switch {
	case err != nil:
		return errors.Join(fmt.Errorf("%w: waiting for %s: %s", gcpcanon.ErrUnconfirmed, path, err.Error()), ctx.Err())
	case op.Error != nil:
		return &googleapi.Error{Code: cmp.Or(httpStatus[op.Error.Code], http.StatusInternalServerError), Message: op.Error.Message}
	}
	return nil
}

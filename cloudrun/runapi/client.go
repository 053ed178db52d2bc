package runapi

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"google.golang.org/api/option"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/cloudrun/function"
	"github.com/gcpcanon/gcpcanon/iampolicy/iamapi"
	"github.com/gcpcanon/gcpcanon/internal/rest"
	"github.com/gcpcanon/gcpcanon/internal/retry"
)

var (
	serviceNames  = rest.NewPattern("projects/PROJECT/locations/REGION/services/ID")
	functionNames = rest.NewPattern("projects/PROJECT/locations/REGION/functions/ID")
)

// A Client calls Cloud Run and Cloud Functions. It works on raw JSON, so fields
// that no Go type knows survive. It is safe for concurrent use; set its fields
// before the first call. A malformed name gives [gcpcanon.ErrInvalid].
type Client struct {
	// Backoff paces retries.
	Backoff gcpcanon.Backoff
	// Settle is how long [Client.HoldPolicy] watches a policy before it trusts
	// it. Zero means 15 seconds.
	Settle time.Duration

	run, functions *rest.Client
	iam            iamapi.Client
}

// NewClient returns a client. The options are those of Google's own clients:
// option.WithHTTPClient brings your own, and option.WithEndpoint applies to
// both APIs.
func NewClient(ctx context.Context, opts ...option.ClientOption) (*Client, error) {
	run, err := rest.Dial(ctx, "run", opts)
	if err != nil {
		return nil, err
	}
	functions, err := rest.Dial(ctx, "cloudfunctions", opts)
	if err != nil {
		return nil, err
	}
	iam, err := iamapi.NewClient(ctx, opts...)
	if err != nil {
		return nil, err
	}
	return &Client{run: run, functions: functions, iam: *iam}, nil
}

// GetService returns the service projects/P/locations/L/services/S, in v2. It
// retries transient failures.
func (c *Client) GetService(ctx context.Context, name string) (cloudrun.Workload, error) {
	if err := serviceNames.Check(name); err != nil {
		return cloudrun.Workload{}, err
	}
	return retry.Read(ctx, c.Backoff, func(ctx context.Context) (cloudrun.Workload, error) {
		return rest.Get(ctx, c.run, "v2/"+name, nil, cloudrun.Parse)
	})
}

// GetFunction returns the function projects/P/locations/L/functions/F. It
// retries transient failures.
func (c *Client) GetFunction(ctx context.Context, api cloudrun.API, name string) (function.Function, error) {
	if err := checkFunction(api, name); err != nil {
		return function.Function{}, err
	}
	return retry.Read(ctx, c.Backoff, func(ctx context.Context) (function.Function, error) {
		return rest.Get(ctx, c.functions, string(api)+"/"+name, nil, function.Parse)
	})
}

// UpdateFunction sends a plan, waits for the deployment, and returns the
// function as it is stored then. For an empty plan it only reads.
//
// Functions have no etag, so a change that someone else made to a masked field
// since the plan is overwritten. After a conflict or a lost reply the same
// request is sent again; a deployment that fails is not.
func (c *Client) UpdateFunction(ctx context.Context, plan function.Plan) (function.Function, error) {
	if err := checkFunction(plan.API, plan.Name); err != nil {
		return function.Function{}, err
	}
	backoff := retry.WithDefaults(c.Backoff, retry.Default)
	err := retry.Do(ctx, backoff, func() (again bool, err error) {
		if plan.IsEmpty() {
			return false, nil
		}
		err = c.functions.Patch(ctx, string(plan.API), plan.Name, url.Values{}, plan.Patch, backoff)
		// A build that breaks can end its operation with a 500, and would again.
		return retry.IsConflict(err) || retry.IsTransient(err) && retry.Code(err) != http.StatusInternalServerError, err
	})
	if err != nil {
		return function.Function{}, err
	}
	return c.GetFunction(ctx, plan.API, plan.Name)
}

func checkFunction(api cloudrun.API, name string) error {
	if api != cloudrun.V1 && api != cloudrun.V2 {
		return fmt.Errorf("%w: there is no API %q", gcpcanon.ErrInvalid, api)
	}
	return functionNames.Check(name)
}

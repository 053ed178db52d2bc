package runapi

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"google.golang.org/api/option"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/cloudrun"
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
	// Backoff paces retries, and limits how long a call may take.
	Backoff gcpcanon.Backoff
	// Settle is how long [Client.HoldPolicy] watches a policy before it trusts
	// it. Zero means 15 seconds.
	Settle time.Duration
	// Logger gets a record of each attempt and pause, with no member or token in
	// it. Pauses of five seconds or more have the level Info, and the others
	// Debug. Nil means slog's default logger.
	Logger *slog.Logger

	run, functions *rest.Client
	iam            *iamapi.Client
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
	return &Client{run: run, functions: functions, iam: iam}, nil
}

// settings checks the client and a name, and returns how to retry calls about it.
func (c *Client) settings(names rest.Pattern, name string) (retry.Settings, error) {
	if c == nil || c.run == nil {
		return retry.Settings{}, rest.ErrNoClient
	}
	if err := names.Check(name); err != nil {
		return retry.Settings{}, err
	}
	return retry.NewSettings(c.Backoff, retry.Default, c.Logger, name), nil
}

// GetService returns the service projects/P/locations/L/services/S, in v2. It
// retries failures that may pass.
func (c *Client) GetService(ctx context.Context, name string) (cloudrun.Workload, error) {
	settings, err := c.settings(serviceNames, name)
	if err != nil {
		return cloudrun.Workload{}, err
	}
	return retry.Read(ctx, settings, func(ctx context.Context) (cloudrun.Workload, error) {
		return rest.Read(ctx, c.run, rest.Request{Method: http.MethodGet, Path: "v2/" + name}, cloudrun.Parse)
	})
}

package perimeterapi

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"google.golang.org/api/option"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/rest"
	"github.com/gcpcanon/gcpcanon/internal/retry"
	"github.com/gcpcanon/gcpcanon/perimeter"
)

var perimeterNames = rest.NewPattern("accessPolicies/NUMBER/servicePerimeters/ID")

// defaultBackoff spreads writers out fast, because an organization gets only 50
// writes a minute and a refused one counts. docs/writes.md has the measurement.
var defaultBackoff = gcpcanon.Backoff{Initial: 30 * time.Second, Max: 6 * time.Minute, Multiplier: 10, MaxAttempts: 12}

// staleEtag is in the message of the 400 that answers a stale etag.
const staleEtag = "does not match the eTag of the current version"

// A Client reads and updates perimeters. It works on raw JSON, so fields that
// no Go type knows survive, in other teams' rules too. It is safe for
// concurrent use; set its fields before the first call.
type Client struct {
	// Backoff paces retries.
	Backoff gcpcanon.Backoff
	// DeletedPrincipalSyntax asks for deleted accounts as "deleted:" identities.
	// Without it, one deleted account in any rule makes every update fail. Google
	// offers it as a preview.
	DeletedPrincipalSyntax bool

	api *rest.Client
}

// NewClient returns a client. The options are those of Google's own clients:
// option.WithHTTPClient brings your own.
func NewClient(ctx context.Context, opts ...option.ClientOption) (*Client, error) {
	api, err := rest.Dial(ctx, "accesscontextmanager", opts)
	if err != nil {
		return nil, err
	}
	return &Client{api: api}, nil
}

// Get returns the perimeter accessPolicies/N/servicePerimeters/ID. It retries
// transient failures. Any other name gives [gcpcanon.ErrInvalid].
func (c *Client) Get(ctx context.Context, name string) (perimeter.Perimeter, error) {
	if err := perimeterNames.Check(name); err != nil {
		return perimeter.Perimeter{}, err
	}
	return retry.Read(ctx, c.Backoff, c.reader(name))
}

// Update reads the perimeter, applies edit, patches what changed under the
// etag, and waits for the operation. The etag belongs to the whole access
// policy, so a write to any perimeter in it is a conflict. After a conflict or
// a lost reply it starts again from a fresh read, so edit may run several times
// and must be idempotent. Nothing is written if nothing changed.
//
// An error from edit, and a permission or validation error, is returned at
// once. Running out of attempts gives a [*gcpcanon.RetryError].
func (c *Client) Update(ctx context.Context, name string, edit func(perimeter.Perimeter) (perimeter.Perimeter, error)) (gcpcanon.WriteResult[perimeter.Perimeter], error) {
	if err := perimeterNames.Check(name); err != nil {
		return gcpcanon.WriteResult[perimeter.Perimeter]{}, err
	}
	backoff := retry.WithDefaults(c.Backoff, defaultBackoff)
	return retry.Update(ctx, backoff, retry.Cycle[perimeter.Perimeter]{
		Read: c.reader(name),
		IsStale: func(err error, _ perimeter.Perimeter) bool {
			return retry.Code(err) == http.StatusBadRequest && strings.Contains(err.Error(), staleEtag)
		},
		Plan: func(live perimeter.Perimeter) (*retry.Write[perimeter.Perimeter], error) {
			desired, err := edit(live)
			if err != nil {
				return nil, err
			}
			patch, err := perimeter.PlanUpdate(live, desired)
			if err != nil || patch.IsEmpty() {
				return nil, err
			}
			if live.Etag() == "" {
				return nil, fmt.Errorf("%w: the perimeter was read without an etag, so a write could erase someone else's", gcpcanon.ErrInvalid)
			}
			return &retry.Write[perimeter.Perimeter]{Diff: live.Diff(desired.WithName(live.Name())), Send: func(ctx context.Context) (*perimeter.Perimeter, error) {
				return nil, c.api.Patch(ctx, "v1", name, c.query(), patch, backoff)
			}}, nil
		},
	})
}

func (c *Client) reader(name string) func(context.Context) (perimeter.Perimeter, error) {
	return func(ctx context.Context) (perimeter.Perimeter, error) {
		return rest.Get(ctx, c.api, "v1/"+name, c.query(), perimeter.Parse)
	}
}

func (c *Client) query() url.Values {
	query := url.Values{}
	if c.DeletedPrincipalSyntax {
		query.Set("deletedPrincipalSyntax", "DELETED_PRINCIPAL_SYNTAX_SUPPORT_ENABLED")
	}
	return query
}

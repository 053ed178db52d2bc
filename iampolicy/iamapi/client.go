package iamapi

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"google.golang.org/api/option"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/rest"
	"github.com/gcpcanon/gcpcanon/internal/retry"
)

var resourceNames = rest.NewPattern("projects/PROJECT", "folders/ID", "organizations/ID", "projects/PROJECT/locations/REGION/services/ID")

// A Client reads and updates the policies of projects, folders, organizations
// and Cloud Run services. It works on raw JSON, so fields that no Go type knows
// survive. It is safe for concurrent use.
type Client struct {
	// Backoff paces retries. Set it before the first call.
	Backoff gcpcanon.Backoff

	resourceManager, run *rest.Client
}

// NewClient returns a client. The options are those of Google's own clients:
// option.WithHTTPClient brings your own, and option.WithEndpoint applies to
// both Resource Manager and Cloud Run.
func NewClient(ctx context.Context, opts ...option.ClientOption) (*Client, error) {
	resourceManager, err := rest.Dial(ctx, "cloudresourcemanager", opts)
	if err != nil {
		return nil, err
	}
	run, err := rest.Dial(ctx, "run", opts)
	if err != nil {
		return nil, err
	}
	return &Client{resourceManager: resourceManager, run: run}, nil
}

// Store returns the store of projects/P, folders/N, organizations/N or
// projects/P/locations/L/services/S. Any other name gives [gcpcanon.ErrInvalid].
func (c *Client) Store(resource string) (Store, error) {
	if err := resourceNames.Check(resource); err != nil {
		return nil, err
	}
	if strings.Contains(resource, "/services/") {
		return restStore{client: c.run, path: "v2/" + resource, versionInQuery: true}, nil
	}
	return restStore{client: c.resourceManager, path: "v3/" + resource}, nil
}

// Get returns the policy of a resource, with its conditions. It retries
// transient failures.
func (c *Client) Get(ctx context.Context, resource string) (iampolicy.Policy, error) {
	store, err := c.Store(resource)
	if err != nil {
		return iampolicy.Policy{}, err
	}
	return retry.Read(ctx, c.Backoff, store.Get)
}

// Update is [Update] on the resource's store.
func (c *Client) Update(ctx context.Context, resource string, edit func(iampolicy.Policy) (iampolicy.Policy, error)) (gcpcanon.WriteResult[iampolicy.Policy], error) {
	store, err := c.Store(resource)
	if err != nil {
		return gcpcanon.WriteResult[iampolicy.Policy]{}, err
	}
	return Update(ctx, store, c.Backoff, edit)
}

type restStore struct {
	client         *rest.Client
	path           string
	versionInQuery bool
}

func (s restStore) Get(ctx context.Context) (iampolicy.Policy, error) {
	if s.versionInQuery {
		return rest.Get(ctx, s.client, s.path+":getIamPolicy", url.Values{"options.requestedPolicyVersion": {"3"}}, iampolicy.Parse)
	}
	return s.post(ctx, ":getIamPolicy", []byte(`{"options":{"requestedPolicyVersion":3}}`))
}

func (s restStore) Set(ctx context.Context, policy iampolicy.Policy, updateMask string) (iampolicy.Policy, error) {
	root, err := treeOf(policy)
	if err != nil {
		return iampolicy.Policy{}, err
	}
	body := doc.ObjectOf(root.As("policy"), doc.Text(updateMask).As("updateMask"))
	return s.post(ctx, ":setIamPolicy", body.JSON())
}

func (s restStore) post(ctx context.Context, verb string, body []byte) (iampolicy.Policy, error) {
	answer, err := s.client.Call(ctx, http.MethodPost, s.path+verb, nil, body)
	if err != nil {
		return iampolicy.Policy{}, err
	}
	return iampolicy.Parse(answer)
}

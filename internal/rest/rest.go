// Package rest calls Google's REST APIs with raw JSON bodies. The generated
// clients drop the fields that they do not know, and a write would then erase
// them.
package rest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	"google.golang.org/api/option/internaloption"
	transport "google.golang.org/api/transport/http"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// A Client calls one API.
type Client struct {
	http     *http.Client
	endpoint string
}

// Dial returns a client for a service such as "run", with the same defaults as
// its generated client.
func Dial(ctx context.Context, service string, opts []option.ClientOption) (*Client, error) {
	client, endpoint, err := transport.NewClient(ctx, slices.Concat([]option.ClientOption{
		internaloption.WithDefaultScopes("https://www.googleapis.com/auth/cloud-platform"),
		internaloption.WithDefaultEndpointTemplate("https://" + service + ".UNIVERSE_DOMAIN/"),
		internaloption.WithDefaultMTLSEndpoint("https://" + service + ".mtls.googleapis.com/"),
		internaloption.EnableNewAuthLibrary(),
	}, opts)...)
	if err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", service, err)
	}
	return &Client{client, strings.TrimSuffix(endpoint, "/") + "/"}, nil
}

// Call sends a request and returns the body of the answer. Every name in path
// must have passed a Pattern. A refusal is a *googleapi.Error.
func (c *Client) Call(ctx context.Context, method, path string, query url.Values, body []byte) ([]byte, error) {
	if c == nil {
		return nil, fmt.Errorf("%w: the client was not made by NewClient", gcpcanon.ErrInvalid)
	}
	request, err := http.NewRequestWithContext(ctx, method, c.endpoint+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = query.Encode()
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }() // all that matters has been read
	if err := googleapi.CheckResponse(response); err != nil {
		return nil, err
	}
	// One byte past the limit is enough for the reader to refuse it.
	return io.ReadAll(io.LimitReader(response.Body, gcpcanon.MaxDocumentSize+1))
}

// Get fetches a resource and parses it.
func Get[T any](ctx context.Context, c *Client, path string, query url.Values, parse func([]byte) (T, error)) (none T, _ error) {
	answer, err := c.Call(ctx, http.MethodGet, path, query, nil)
	if err != nil {
		return none, err
	}
	return parse(answer)
}

// A Pattern admits the resource names of one form, and nothing that could
// change the meaning of a URL.
type Pattern struct {
	form   string
	regexp *regexp.Regexp
}

// NewPattern takes forms such as "folders/ID", in which each part in capitals
// stands for one segment. Only a PROJECT may hold a dot or a colon, as the ID
// of a project in a domain does.
func NewPattern(forms ...string) Pattern {
	expression := regexp.MustCompile(`\b[A-Z]{2,}\b`).ReplaceAllStringFunc(strings.Join(forms, "|"), func(part string) string {
		if part == "PROJECT" {
			return `(?:[a-z0-9][a-z0-9-]*(?:\.[a-z0-9-]+)+:)?[\w-]+`
		}
		return `[\w-]+`
	})
	return Pattern{strings.Join(forms, " or "), regexp.MustCompile(`^(?:` + expression + `)$`)}
}

// Check refuses a name that does not have the form.
func (p Pattern) Check(name string) error {
	if !p.regexp.MatchString(name) {
		return fmt.Errorf("%w: the name %s; want %s", gcpcanon.ErrInvalid, doc.Quote(name), p.form)
	}
	return nil
}

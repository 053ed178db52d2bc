package rest_test

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/oauth2"
	"google.golang.org/api/accesscontextmanager/v1"
	"google.golang.org/api/bigquery/v2"
	"google.golang.org/api/cloudfunctions/v2"
	crm "google.golang.org/api/cloudresourcemanager/v3"
	"google.golang.org/api/iam/v2"
	"google.golang.org/api/option"
	"google.golang.org/api/run/v2"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/cloudrun/runapi"
	"github.com/gcpcanon/gcpcanon/iampolicy/iamapi"
	"github.com/gcpcanon/gcpcanon/internal/rest"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/perimeter/perimeterapi"
)

// Every client here is given its token and its certificate, so none looks for credentials.
func TestOptionsActAsInGooglesClients(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the transport trusts the test's server through SSL_CERT_FILE")
	}
	seen := make(chan string, 1)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen <- fmt.Sprintf("token %q, key %q, quota %q, reason %q, certificates %d", r.Header.Get("Authorization"),
			r.URL.Query().Get("key"), r.Header.Get("X-Goog-User-Project"), r.Header.Get("X-Goog-Request-Reason"), len(r.TLS.PeerCertificates))
		_, _ = io.WriteString(w, "{}")
	}))
	server.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
	server.StartTLS()
	defer server.Close()
	roots := filepath.Join(t.TempDir(), "roots.pem")
	must(0, os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	t.Setenv("SSL_CERT_FILE", roots)
	for _, name := range []string{"GOOGLE_API_USE_CLIENT_CERTIFICATE", "GOOGLE_CLOUD_UNIVERSE_DOMAIN", "GOOGLE_CLOUD_QUOTA_PROJECT", "EXPERIMENTAL_GOOGLE_API_USE_S2A"} {
		t.Setenv(name, "") // This has the test restore the variable.
		must(0, os.Unsetenv(name))
	}
	outcome := func(err error) string {
		switch {
		case err == nil:
			return <-seen
		case strings.Contains(err.Error(), "does not match the universe domain"):
			return "refused for its universe"
		}
		return err.Error()
	}

	certificate := option.WithClientCertSource(func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &server.TLS.Certificates[0], nil })
	token := option.WithTokenSource(oauth2.StaticTokenSource(&oauth2.Token{AccessToken: "made-up"}))
	for _, c := range []struct {
		opts []option.ClientOption
		want string
	}{
		{[]option.ClientOption{token}, `token "Bearer made-up", key "", quota "", reason "", certificates 1`},
		{[]option.ClientOption{token, option.WithQuotaProject("q"), option.WithRequestReason("r")}, `quota "q", reason "r"`},
		{[]option.ClientOption{token, option.WithAudiences("audience")}, `token "Bearer made-up"`},
		{[]option.ClientOption{token, option.WithUniverseDomain("example.test")}, "refused for its universe"},
		{[]option.ClientOption{option.WithAPIKey("k")}, `token "", key "k"`},
		{[]option.ClientOption{option.WithoutAuthentication()}, `token "", key ""`},
	} {
		opts := append([]option.ClientOption{option.WithEndpoint(server.URL), certificate}, c.opts...)
		generated := must(crm.NewService(t.Context(), opts...))
		googles := outcome(testutil.ErrorOf(generated.Projects.Get(project).Do()))

		// A provider makes its clients under a context that ends long before they do.
		ctx, cancel := context.WithCancel(t.Context())
		client := must(rest.Dial(ctx, "cloudresourcemanager", opts))
		cancel()
		ours := outcome(testutil.ErrorOf(client.Call(t.Context(), rest.Request{Method: http.MethodGet, Path: "v3/" + project})))
		if ours != googles || !strings.Contains(ours, c.want) {
			t.Errorf("ours: %s\nGoogle's: %s\nwant: %s", ours, googles, c.want)
		}
	}
}

// The transport here opens no connection. It only notes where one would go.
func TestEveryClientHasTheEndpointOfGooglesClient(t *testing.T) {
	t.Setenv("GOOGLE_API_USE_CLIENT_CERTIFICATE", "false")
	t.Setenv("GOOGLE_CLOUD_UNIVERSE_DOMAIN", "")
	var got string
	noting := option.WithHTTPClient(&http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
		got = r.URL.String()
		return &http.Response{StatusCode: http.StatusNotFound, Body: io.NopCloser(strings.NewReader("{}"))}, nil
	})})
	ctx := t.Context()
	for _, c := range []struct{ mutualTLS, universe string }{{"never", ""}, {"always", ""}, {"never", "example.test"}} {
		t.Setenv("GOOGLE_API_USE_MTLS_ENDPOINT", c.mutualTLS)
		opts := []option.ClientOption{noting, option.WithUniverseDomain(c.universe)}
		wentTo := func(basePath, next string, err error) {
			if !strings.HasPrefix(got, basePath+next) || !errors.Is(err, gcpcanon.ErrNotFound) {
				t.Errorf("the request went to %s with the error %v, want %s", got, err, basePath+next)
			}
		}
		const location = project + "/locations/l/"
		wentTo(must(run.NewService(ctx, opts...)).BasePath, "v2/", testutil.ErrorOf(must(iamapi.NewClient(ctx, opts...)).Get(ctx, location+"services/s")))
		wentTo(must(run.NewService(ctx, opts...)).BasePath, "v2/", testutil.ErrorOf(must(runapi.NewClient(ctx, opts...)).GetService(ctx, location+"services/s")))
		wentTo(must(cloudfunctions.NewService(ctx, opts...)).BasePath, "v2/",
			testutil.ErrorOf(must(runapi.NewClient(ctx, opts...)).GetFunction(ctx, cloudrun.V2, location+"functions/f")))
		wentTo(must(accesscontextmanager.NewService(ctx, opts...)).BasePath, "v1/",
			testutil.ErrorOf(must(perimeterapi.NewClient(ctx, opts...)).Get(ctx, "accessPolicies/1/servicePerimeters/p")))
		wentTo(must(bigquery.NewService(ctx, opts...)).BasePath, "projects/",
			testutil.ErrorOf(must(iamapi.NewDatasetClient(ctx, opts...)).Get(ctx, project+"/datasets/d")))
		wentTo(must(iam.NewService(ctx, opts...)).BasePath, "v2/",
			testutil.ErrorOf(must(iamapi.NewDenyClient(ctx, opts...)).Get(ctx, "policies/cloudresourcemanager.googleapis.com%2Fprojects%2F1/denypolicies/d")))
	}
}

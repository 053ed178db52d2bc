// Command provider is a small Terraform provider built on gcpcanon's public API.
// It is an example to read and a test of the library, not a product: it has run
// only against a fake.
package main

import (
	"context"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	"github.com/hashicorp/terraform-plugin-mux/tf5muxserver"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

func main() {
	if err := serve(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func serve(ctx context.Context) error {
	google, err := newClients(ctx)
	if err != nil {
		return err
	}
	server, err := newServer(ctx, google)
	if err != nil {
		return err
	}
	return tf5server.Serve("example.com/example/gcpcanon", func() tfprotov5.ProviderServer { return server })
}

// newServer joins the resources of the framework and of SDKv2 in one provider. They all
// use the same clients, which is what lets parallel edits share a write.
func newServer(ctx context.Context, google clients) (tfprotov5.ProviderServer, error) {
	sdk := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"gcpcanon_egress_rule": egressRule{google}.resource()}}
	mux, err := tf5muxserver.NewMuxServer(ctx, providerserver.NewProtocol5(exampleProvider{google}), sdk.GRPCProvider)
	if err != nil {
		return nil, err
	}
	return mux.ProviderServer(), nil
}

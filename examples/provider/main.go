// Command provider is a small Terraform provider built on gcpcanon's public API.
// It is an example to read and a test of the library, not a product: it has run
// only against a fake.
package main

import (
	"context"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
)

func main() {
	ctx := context.Background()
	clients, err := newClients(ctx)
	if err == nil {
		err = providerserver.Serve(ctx, func() provider.Provider { return exampleProvider{clients} },
			providerserver.ServeOpts{Address: "example.com/example/gcpcanon"})
	}
	if err != nil {
		log.Fatal(err)
	}
}

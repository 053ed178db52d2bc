package main

import (
	"errors"
	"fmt"

	"github.com/gcpcanon/gcpcanon/iampolicy/role"
)

// readRoles adds to the options the catalogue in each file that -roles names.
func (inv *invocation) readRoles(open opener) error {
	for _, name := range inv.roleFiles {
		file, err := open(name)
		if err != nil {
			return err
		}
		catalogue, err := role.ReadCatalogue(file)
		if err := errors.Join(err, file.Close()); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		for _, finding := range catalogue.Check() {
			_, _ = fmt.Fprintf(inv.stderr, "gcpcanon: %q: %s\n", name, finding)
		}
		inv.options = append(inv.options, role.ByPermissions(catalogue))
	}
	return nil
}

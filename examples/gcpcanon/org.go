package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/gcpcanon/gcpcanon/equivalence/inventory"
)

func (inv *invocation) orgDiff() (passed bool, err error) {
	exports, err := inv.readExports(inv.args...)
	if err != nil {
		return false, err
	}
	diff, err := exports[0].Diff(inv.ctx, exports[1], inv.options...)
	if err != nil {
		return false, err
	}
	if skipped := total(exports[0].Skipped()) + total(exports[1].Skipped()); skipped > 0 {
		_, _ = fmt.Fprintf(inv.stderr, "gcpcanon: the content of %d assets of other kinds was not compared\n", skipped)
	}
	return len(diff) == 0, inv.show(diff)
}

func total(counts map[string]int) (sum int) {
	for _, count := range counts {
		sum += count
	}
	return sum
}

func (inv *invocation) orgAccess() (passed bool, err error) {
	exports, err := inv.readExports(inv.args...)
	if err != nil {
		return false, err
	}
	status := newStatusLine(inv.stderr)
	status.show(fmt.Sprintf("comparing %d assets with %d", exports[0].Len(), exports[1].Len()))
	report, err := exports[0].CompareAccess(inv.ctx, exports[1], inv.options...)
	status.clear()
	return inv.gate(report, err)
}

func (inv *invocation) setExportPath(path string) error {
	if inv.exportPaths != nil {
		return errors.New("give one export; a folder may hold several files")
	}
	inv.exportPaths = []string{path}
	return nil
}

// readLiveExport adds to the options the export that -export names.
func (inv *invocation) readLiveExport() error {
	if inv.exportPaths == nil {
		return nil
	}
	exports, err := inv.readExports(inv.exportPaths...)
	if err != nil {
		return err
	}
	inv.options = append(inv.options, inventory.WithExport(exports[0]))
	return nil
}

// readExports reads files or folders, and shows its progress on a terminal.
func (inv *invocation) readExports(names ...string) ([]*inventory.Export, error) {
	if len(names) > 1 {
		collectGarbageAt(whileReadingTwo)
		defer collectGarbageAt(whileComparing)
	} else {
		collectGarbageAt(whileReadingOne)
		defer collectGarbageAt(whileAnswering)
	}
	status := newStatusLine(inv.stderr)
	defer status.clear()
	var exports []*inventory.Export
	for _, name := range names {
		export, err := inv.readExport(name, inventory.WithProgress(func(assets int) {
			status.update(fmt.Sprintf("reading %q: %d assets", name, assets))
		}))
		if err != nil {
			return nil, err
		}
		exports = append(exports, export)
	}
	return exports, nil
}

func (inv *invocation) readExport(name string, progress inventory.ReadOption) (*inventory.Export, error) {
	if name != "-" {
		return inventory.Open(inv.ctx, name, progress)
	}
	return readFile(inv, name, func(stdin io.Reader) (*inventory.Export, error) { return inventory.Read(inv.ctx, stdin, progress) })
}

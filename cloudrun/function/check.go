package function

import (
	"path"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// Check returns the function's problems, errors first. docs/checks.md lists
// them.
func (f Function) Check() []gcpcanon.Finding {
	var report schema.Report
	l := f.layout()
	service := strings.Join(l.service, ".")
	report.Unknown(l.model.Type, "", &f.root)
	if account := f.ServiceAccount(); account == "" || strings.HasSuffix(account, appEngineSuffix) || strings.HasSuffix(account, computeSuffix) {
		report.Warn(gcpcanon.CodeDefaultServiceAccount, doc.Field(service, accountField),
			"the function runs as the project's default account, on which a deployer then needs actAs; give it an account of its own")
	}
	if f.build().Get(updateDefault) != nil && f.build().Get("onDeployUpdatePolicy") != nil {
		report.Error(gcpcanon.CodeConflictingFields, strings.Join(l.build, "."), "automaticUpdatePolicy and onDeployUpdatePolicy exclude each other; keep one")
	}
	for _, variable := range doc.Pointers(f.service().Items(secretEnv)) {
		at := doc.Entry(doc.Field(service, secretEnv), doc.Quote(variable.Str("key")))
		if _, err := f.resolve(variable, variable.Str("version")); err != nil {
			report.Error(gcpcanon.CodeInvalidSecret, at, "%v", err)
		}
	}
	mounted := map[string]bool{}
	for _, volume := range doc.Pointers(f.service().Items(secretVolumes)) {
		directory := path.Clean(volume.Str("mountPath"))
		at := doc.Entry(doc.Field(service, secretVolumes), doc.Quote(volume.Str("mountPath")))
		if _, err := f.resolve(volume, ""); err != nil {
			report.Error(gcpcanon.CodeInvalidSecret, at, "%v", err)
		}
		if mounted[directory] {
			report.Error(gcpcanon.CodeMountConflict, at, "two secrets are mounted here; give each its own directory")
		}
		mounted[directory] = true
	}
	return report.Findings()
}

package function

import (
	"path"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// Check returns the function's problems, errors first. docs/checks.md lists
// them.
func (f Function) Check() []gcpcanon.Finding { return f.CheckWith() }

// CheckWith is [Function.Check] under options, such as [gcpcanon.WithSeverity].
func (f Function) CheckWith(opts ...gcpcanon.Option) []gcpcanon.Finding {
	var report schema.Report
	l, root := f.layout(), f.value().At("")
	service, build := root.Field(l.service...), root.Field(l.build...)
	report.Unknown(root)
	if account := f.ServiceAccount(); account == "" || strings.HasSuffix(account, appEngineSuffix) || strings.HasSuffix(account, computeSuffix) {
		report.Warn(gcpcanon.CodeDefaultServiceAccount, service.Field(accountField),
			"the function runs as the project's default account, on which a deployer then needs actAs; give it an account of its own")
	}
	if build.Has(updateDefault) && build.Has("onDeployUpdatePolicy") {
		report.Error(gcpcanon.CodeConflictingFields, build, "automaticUpdatePolicy and onDeployUpdatePolicy exclude each other; keep one")
	}
	for _, variable := range service.Entries(secretEnv) {
		if _, err := f.resolve(variable.Value, variable.Str("version")); err != nil {
			report.Error(gcpcanon.CodeInvalidSecret, variable, "%v", err)
		}
	}
	mounted := map[string]bool{}
	for _, volume := range service.Entries(secretVolumes) {
		if _, err := f.resolve(volume.Value, ""); err != nil {
			report.Error(gcpcanon.CodeInvalidSecret, volume, "%v", err)
		}
		directory := path.Clean(volume.Str("mountPath"))
		if mounted[directory] {
			report.Error(gcpcanon.CodeMountConflict, volume, "two secrets are mounted here; give each its own directory")
		}
		mounted[directory] = true
	}
	return report.Findings(opts...)
}

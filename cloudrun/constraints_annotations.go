package cloudrun

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// The description of ObjectMeta in run/v1 gives each annotation its level. These are the
// ones that it allows on one level only, and a test holds the lists to it. The secrets
// annotation, the launch stage and binary authorization have rows of their own.
var (
	templateAnnotations = "autoscaling.knative.dev/maxScale autoscaling.knative.dev/minScale " + inRunNamespace(
		"cloudsql-instances container-dependencies cpu-throttling encryption-key encryption-key-shutdown-hours execution-environment "+
			"gpu-zonal-redundancy-disabled health-check-disabled network-interfaces post-key-revocation-action-type secure-session-agent "+
			"sessionAffinity startup-cpu-boost vpc-access-connector vpc-access-egress")
	resourceAnnotations = inRunNamespace(
		"binary-authorization-breakglass build-base-image build-enable-automatic-updates build-environment-variables build-image-uri " +
			"build-name build-service-account build-worker-pool custom-audiences default-url-disabled description gc-traffic-tags ingress " +
			"invoker-iam-disabled manualInstanceCount maxScale minScale scalingMode")
)

func inRunNamespace(names string) string {
	const namespace = "run.googleapis.com/"
	return namespace + strings.ReplaceAll(names, " ", " "+namespace)
}

func annotationConstraints() []schema.Constraint {
	const (
		onResource, onTemplate = "metadata.annotations", "spec.template.metadata.annotations"

		levels       = "The API description gives each annotation its level. On another, Google refuses it or it has no effect."
		moveUp       = "this annotation has no effect on the template; move it to metadata.annotations"
		noSystemKeys = "No key is in the namespace `run.googleapis.com`, `cloud.googleapis.com`, `serving.knative.dev` or `autoscaling.knative.dev`"
	)
	return []schema.Constraint{{
		For: "v1", In: onResource, Fields: templateAnnotations, Must: schema.Absent,
		Code: gcpcanon.CodeAnnotationMisplaced, Severity: refused,
		Message:  "this annotation has no effect here; move it to spec.template.metadata.annotations",
		Evidence: levels,
	}, {
		For: "v1", In: onTemplate, Fields: resourceAnnotations, Must: schema.Absent,
		Code: gcpcanon.CodeAnnotationMisplaced, Severity: refused, Message: moveUp, Evidence: levels,
	}, {
		For: "v1/Service", In: onTemplate, Fields: inRunNamespace("binary-authorization"), Must: schema.Absent,
		Code: gcpcanon.CodeAnnotationMisplaced, Severity: refused,
		Message:  "a revision takes no binary authorization policy; move this annotation to metadata.annotations",
		Evidence: "The API description allows it on a job's template, but not on a service's.",
	}, {
		For: "v1", In: onTemplate, Fields: inRunNamespace("launch-stage"), Must: schema.Absent,
		Code: gcpcanon.CodeAnnotationMisplaced, Severity: advised, Message: moveUp,
		Evidence: "The API description puts it on the resource. A workload that uses no preview feature does not need it.",
	}, {
		For: "v2", In: ". template", Fields: "annotations labels", When: isUnsent, Must: schema.Keys(noSystemKeys, isNoSystemKey),
		Code: gcpcanon.CodeAnnotationMisplaced, Severity: refused,
		Message:  "v2 refuses the system key {value}; remove it, and set the field that v2 has for it",
		Evidence: "The API description says that they are rejected.",
	}, {
		For: "v2", In: ". template", Fields: "annotations labels", When: isRead, Must: schema.Keys(noSystemKeys, isNoSystemKey),
		Code: gcpcanon.CodeAnnotationMisplaced, Severity: advised,
		Message:  "v2 does not support the system key {value}; remove it, and set the field that v2 has for it",
		Evidence: "The API description says that they are rejected in new resources, so an older one may have them.",
	}}
}

// isNoSystemKey passes the secrets annotation, which draws a finding of its own.
func isNoSystemKey(key string) bool {
	namespace, _, hasNamespace := strings.Cut(key, "/")
	systems := []string{"run.googleapis.com", "cloud.googleapis.com", "serving.knative.dev", "autoscaling.knative.dev"}
	return !hasNamespace || !slices.Contains(systems, namespace) || key == SecretsAnnotation
}

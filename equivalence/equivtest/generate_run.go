package equivtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

const secretsAnnotation = "run.googleapis.com/secrets"

// A podDrawer draws the containers and volumes of one workload.
type podDrawer struct {
	drawer
	isV1    bool
	aliases map[string]string
}

func (d drawer) workload() object {
	p := podDrawer{d, d.oneIn(2), map[string]string{}}
	kind, pod := d.pick("Service", "Job", "WorkerPool"), p.pod()
	if kind == "Job" {
		d.sometimes(2, pod, "maxRetries", func() any { return d.between(0, 2) })
	}
	if !p.isV1 {
		collection := map[string]string{"Service": "services", "Job": "jobs", "WorkerPool": "workerPools"}[kind]
		if kind == "Job" {
			pod = object{"template": pod}
		}
		return d.withFuture(object{"name": "projects/111/locations/europe-west1/" + collection + "/api", "template": pod, "labels": object{"team_name": "web"}})
	}
	template := object{"spec": pod}
	if kind == "Job" {
		template["spec"] = object{"template": object{"spec": pod}}
	}
	var entries []string
	for _, alias := range slices.Sorted(maps.Keys(p.aliases)) {
		entries = append(entries, alias+":"+p.aliases[alias])
	}
	if entries != nil {
		template["metadata"] = object{"annotations": object{secretsAnnotation: strings.Join(entries, ",")}}
	}
	workload := object{"apiVersion": "run.googleapis.com/v1", "kind": kind, "metadata": object{"name": "api", "namespace": "111"}, "spec": object{"template": template}}
	if kind == "Service" {
		workload["apiVersion"] = "serving.knative.dev/v1"
	}
	return d.withFuture(workload)
}

func (p podDrawer) spelled(v1, v2 string) string {
	if p.isV1 {
		return v1
	}
	return v2
}

// secret returns the text that names a secret, and defines any alias it needs.
func (p podDrawer) secret() string {
	name := p.pick("db", "tls", "DB")
	if p.oneIn(3) {
		return name
	}
	path := "projects/" + p.pick("111", "222", "example-vault") + "/secrets/" + name
	if !p.isV1 {
		return path
	}
	alias := p.pick("db", "vault-1", "vault-2", "secret-00000000")
	p.aliases[alias] = path
	return alias
}

func (p podDrawer) pod() object {
	version := p.spelled("key", "version")
	volumes := []any{}
	for i := range p.between(0, 3) {
		source := object{p.spelled("secretName", "secret"): p.secret()}
		for j := range p.between(0, 2) {
			items, _ := source["items"].([]any)
			source["items"] = append(items, object{"path": fmt.Sprint("file", j), version: p.pick("latest", "3")})
		}
		p.sometimes(4, source, "defaultMode", func() any { return 0o400 })
		volume := object{"name": fmt.Sprint("volume", i), "secret": source}
		if p.oneIn(5) {
			volume = object{"name": volume["name"], "emptyDir": object{}}
		}
		volumes = append(volumes, volume)
	}
	var containers []any
	for i := range p.between(1, 2) {
		container := object{"name": fmt.Sprint("app", i), "image": p.pick("example.com/api:1", "example.com/api:2"), "args": p.picks(0, 3, "--from", "--to", "a")}
		env, mounts := []any{}, []any{}
		for j := range p.between(0, 3) {
			variable := object{"name": p.pick("MODE", "REGION"), "value": p.pick("live", "eu")}
			if p.oneIn(2) {
				ref := object{p.spelled("name", "secret"): p.secret(), version: p.pick("latest", "3")}
				variable = object{"name": fmt.Sprint("SECRET_", j), p.spelled("valueFrom", "valueSource"): object{"secretKeyRef": ref}}
			}
			env = append(env, variable)
		}
		for j := range volumes {
			if !p.oneIn(4) {
				mounts = append(mounts, object{"name": fmt.Sprint("volume", j), "mountPath": fmt.Sprint("/mnt/", j)})
			}
		}
		container["env"], container["volumeMounts"] = env, mounts
		p.sometimes(3, container, "resources", func() any { return object{"limits": object{"cpu": p.pick("1", "2000m"), "memory": "1Gi"}} })
		containers = append(containers, p.withFuture(container))
	}
	pod := object{"containers": containers, "volumes": volumes}
	p.sometimesOf(2, pod, p.spelled("serviceAccountName", "serviceAccount"), "runner@example-app.iam.gserviceaccount.com")
	return pod
}

func (d drawer) function() object {
	f := object{"name": "projects/example-app/locations/europe-west1/functions/hello"}
	build, service := f, f
	if d.oneIn(2) {
		build, service = object{"source": object{"storageSource": object{"bucket": "sources", "object": d.pick("a.zip", "b.zip")}}}, object{}
		f["buildConfig"], f["serviceConfig"] = build, service
		d.sometimesOf(2, service, "availableMemory", "256M", "256Mi", "1Gi")
	} else {
		f["sourceArchiveUrl"] = d.pick("gs://sources/a.zip", "gs://sources/b.zip")
		d.sometimesOf(2, f, "timeout", "60s", "3.5s")
		f["httpsTrigger"] = object{}
		if d.oneIn(3) {
			trigger := object{"eventType": "google.pubsub.topic.publish", "resource": d.pick("projects/example-app/topics/a", "projects/example-app/topics/b")}
			d.sometimes(2, trigger, "failurePolicy", func() any { return object{"retry": object{}} })
			delete(f, "httpsTrigger")
			f["eventTrigger"] = trigger
		}
	}
	build["runtime"] = d.pick("python312", "go126")
	d.sometimesOf(2, build, "entryPoint", "main", "hello")
	d.sometimes(4, build, "onDeployUpdatePolicy", func() any { return object{} })
	d.sometimesOf(2, f, "description", "Says hello")
	d.sometimesOf(2, service, "serviceAccountEmail", "runner@example-app.iam.gserviceaccount.com", "other@example-app.iam.gserviceaccount.com")
	d.sometimes(2, service, "environmentVariables", func() any { return object{d.pick("LOG_LEVEL", "logLevel"): d.pick("debug", "")} })
	secrets := []any{}
	for i := range d.between(0, 2) {
		secret := object{"key": fmt.Sprint("SECRET_", i), "secret": d.pick("db", "tls"), "version": d.pick("latest", "3")}
		d.sometimesOf(2, secret, "projectId", "example-app", "222")
		secrets = append(secrets, secret)
	}
	service["secretEnvironmentVariables"] = secrets
	return d.withFuture(f)
}

package cloudrun_test

import (
	"fmt"
	"log"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/cloudrun"
)

func ExampleWorkload_BindEnv() {
	service, err := cloudrun.New(cloudrun.Fields{
		API: cloudrun.V1, Kind: cloudrun.Service, Project: "111", ID: "api",
		Containers: []cloudrun.Container{{Image: "example.com/api:1"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	service, err = service.BindEnv("", "DB_PASSWORD", cloudrun.MustParseSecretRef("projects/222/secrets/db/versions/3"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(service.Aliases())
	// Output: db-413ae908:projects/222/secrets/db <nil>
}

func ExampleParse() {
	job, err := cloudrun.Parse([]byte(`
name: projects/111/locations/europe-west1/jobs/load
template:
  template:
    serviceAccount: loader@example.com
    containers:
    - env: [{name: DB, valueSource: {secretKeyRef: {secret: db, version: latest}}}]`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(job.SecretAccess())
	// Output: {loader@example.com [projects/111/secrets/db]} <nil>
}

func ExampleParseAliases() {
	fmt.Println(cloudrun.ParseAliases("tls:projects/222/secrets/tls,db:projects/222/secrets/db"))
	// Output: db:projects/222/secrets/db,tls:projects/222/secrets/tls <nil>
}

func ExamplePlanUpdate() {
	desired, err := cloudrun.Parse([]byte(`
template:
  containers: [{image: "example.com/api:2"}]`))
	if err != nil {
		log.Fatal(err)
	}
	live, err := cloudrun.Parse([]byte(`
name: projects/111/locations/europe-west1/services/api
etag: v7
labels: {cost-centre: web}
template:
  timeout: 300s
  scaling: {maxInstanceCount: 100}
  containers: [{image: "example.com/api:1"}]`))
	if err != nil {
		log.Fatal(err)
	}
	theirs, err := gcpcanon.IgnorePaths(`labels["cost-*"]`)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(desired.Drift(live, theirs))

	plan, err := cloudrun.PlanUpdate(live, desired, theirs)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.UpdateMask(), plan.Etag)
	// Output:
	// ~ template.containers.image: "example.com/api:2" -> "example.com/api:1"
	// template v7
}

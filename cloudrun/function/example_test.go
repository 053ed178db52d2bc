package function_test

import (
	"fmt"
	"log"

	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/cloudrun/function"
)

func ExamplePlanUpdate() {
	live, err := function.Parse([]byte(`
name: projects/example-app/locations/europe-west1/functions/hello
state: ACTIVE
serviceConfig: {serviceAccountEmail: runner@example.com}`))
	if err != nil {
		log.Fatal(err)
	}
	plan, err := function.PlanUpdate(live, live.WithEnv(map[string]string{"MODE": "live"}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.UpdateMask(), plan.ActAs)
	// Output: serviceConfig.environmentVariables [runner@example.com]
}

func ExampleFunction_BindEnv() {
	f, err := function.New(function.Fields{API: cloudrun.V2, Name: "projects/111/locations/europe-west1/functions/hello"})
	if err != nil {
		log.Fatal(err)
	}
	f, err = f.BindEnv("TOKEN", cloudrun.MustParseSecretRef("token/versions/latest"))
	if err != nil {
		log.Fatal(err)
	}
	secrets, err := f.Secrets()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(secrets[0].Env, secrets[0].Ref)
	// Output: TOKEN projects/111/secrets/token/versions/latest
}

func ExampleFunction_WithAppliedSource() {
	live, err := function.Parse([]byte(`
buildConfig: {source: {storageSource: {bucket: gcf-v2-sources-111-europe-west1, object: hello/function-source.zip}}}`))
	if err != nil {
		log.Fatal(err)
	}
	desired, err := function.Parse([]byte(`
buildConfig: {source: {storageSource: {bucket: releases, object: hello-7.zip}}}`))
	if err != nil {
		log.Fatal(err)
	}
	lastApplied := desired // A provider has this in its state.

	fmt.Println(len(desired.Drift(live)))
	fmt.Println(len(desired.Drift(live.WithAppliedSource(lastApplied))))
	// Output:
	// 2
	// 0
}

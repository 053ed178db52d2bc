package testutil

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"testing"
)

// Must returns value, and panics if err is not nil.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Seeded runs a package's tests with a fixed seed for rapid, unless the command
// line gives one. Call it from TestMain.
func Seeded(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "20261225", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	flag.Parse()
	m.Run()
}

// Updating reports whether GCPCANON_UPDATE asks for generated files to be
// written in place of being checked.
func Updating() bool { return os.Getenv("GCPCANON_UPDATE") != "" }

// Golden fails the test unless the file holds got. While Updating, it writes a
// file that is missing. It never changes one: those bytes are a promise.
func Golden(t testing.TB, path string, got []byte) {
	t.Helper()
	want, err := os.ReadFile(path)
	if os.IsNotExist(err) && Updating() {
		want, err = got, os.WriteFile(path, got, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(got, want) {
		t.Errorf("%s has changed, which breaks what users have stored:\n got: %s\nwant: %s", filepath.Base(path), got, want)
	}
}

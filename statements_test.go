package gcpcanon_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// goFiles lists the Go files of the library and of the example provider. It
// skips the folders that the go command skips, since nothing there is compiled.
func goFiles(t *testing.T) []string {
	t.Helper()
	var paths []string
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		name := entry.Name()
		if entry.IsDir() && (name == "testdata" || name == "vendor" || strings.HasPrefix(name, ".")) {
			return filepath.SkipDir
		}
		if !entry.IsDir() && strings.HasSuffix(name, ".go") {
			paths = append(paths, path)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

// hiddenEffects returns the position of each if or switch statement whose
// first clause is anything but a := declaration. The source is read from the
// path when it is nil.
func hiddenEffects(t *testing.T, path string, source any) []string {
	t.Helper()
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	ast.Inspect(file, func(node ast.Node) bool {
		var first ast.Stmt
		switch statement := node.(type) {
		case *ast.IfStmt:
			first = statement.Init
		case *ast.SwitchStmt:
			first = statement.Init
		case *ast.TypeSwitchStmt:
			first = statement.Init
		}
		assignment, isAssignment := first.(*ast.AssignStmt)
		isDeclaration := isAssignment && assignment.Tok == token.DEFINE
		if first != nil && !isDeclaration {
			found = append(found, positions.Position(first.Pos()).String())
		}
		return true
	})
	return found
}

// A reader takes "if" to ask a question, and so overlooks a change made there.
func TestNoConditionHidesAnEffect(t *testing.T) {
	for _, path := range goFiles(t) {
		for _, position := range hiddenEffects(t, path, nil) {
			t.Errorf("%s: move the first clause to a statement of its own", position)
		}
	}
}

func TestHiddenEffectsAreFound(t *testing.T) {
	const source = `package p
func f() {
	if x := g(); x {}
	if x = g(); x {}
	if x {} else if g(); x {}
	switch n++; n {}
	switch c <- 1; v.(type) {}
	switch v := v.(type) {}
}`
	want := []string{"p.go:4:5", "p.go:5:18", "p.go:6:9", "p.go:7:9"}
	testutil.Equal(t, hiddenEffects(t, "p.go", source), want)
}

package equivalence_test

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/iampolicy"
)

var (
	fencedBlock = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	heading     = regexp.MustCompile(`(?m)^##+ `)
	endOfFunc   = regexp.MustCompile(`(?m)^}\n`)
)

// shownFiles returns the files of the module, outside testdata, whose path matches.
func shownFiles(pattern string) []string {
	var files []string
	matches := regexp.MustCompile(pattern).MatchString
	must(0, filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == "testdata" || entry.Name() == ".git") && entry.IsDir() {
			return fs.SkipDir
		}
		if matches(filepath.ToSlash(path)) {
			files = append(files, path)
		}
		return err
	}))
	return files
}

// stringsIn returns the string literals of some Go code, which need not be a whole file.
func stringsIn(code string) []string {
	var literals []string
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), []byte(code), nil, 0)
	for {
		_, tok, literal := s.Scan()
		if tok == token.EOF {
			return literals
		}
		if text, err := strconv.Unquote(literal); tok == token.STRING && err == nil {
			literals = append(literals, text)
		}
	}
}

// TestEverySampleThatWeShowIsSound checks each document and member that the manual and
// the examples show. A sample may draw an error only if the section or the example in
// which it stands names that code, and so is about the mistake.
func TestEverySampleThatWeShowIsSound(t *testing.T) {
	documents := 0
	check := func(file, sample, around string) {
		if strings.Contains(sample, "%s") || strings.Contains(sample, "%d") {
			return // This is a template, which is no document until it is filled in.
		}
		var findings []gcpcanon.Finding
		if kind, err := equivalence.Detect([]byte(sample)); err == nil {
			documents++
			findings, _ = kind.Check([]byte(sample)) // A sample may show what cannot be read.
		} else if member := iampolicy.MembersOf(sample)[0]; member.Type() != iampolicy.TypeUnknown && member.ID() != "" {
			findings = must(equivalence.Member.Check([]byte(sample)))
		}
		for _, finding := range findings {
			if finding.Severity == gcpcanon.SeverityError && !strings.Contains(around, string(finding.Code)) {
				t.Errorf("%s shows\n%s\nwhich draws %s", file, sample, finding)
			}
		}
	}
	for _, file := range shownFiles(`\.md$`) {
		for _, section := range heading.Split(string(must(os.ReadFile(file))), -1) {
			for _, block := range fencedBlock.FindAllStringSubmatch(section, -1) {
				samples := []string{block[2]}
				if block[1] == "go" {
					samples = stringsIn(block[2])
				}
				for _, sample := range samples {
					check(file, sample, section)
				}
			}
		}
	}
	for _, file := range shownFiles(`/example[^/]*_test\.go$`) {
		for _, example := range endOfFunc.Split(string(must(os.ReadFile(file))), -1) {
			for _, sample := range stringsIn(example) {
				check(file, sample, example)
			}
		}
	}
	// The command's test names the mistakes that its samples are meant to have.
	commandTest := strings.Split(string(must(os.ReadFile("../examples/gcpcanon/main_test.go"))), "\n")
	for _, file := range shownFiles(`/examples/.*\.(json|yaml)$`) {
		isAboutOthers := func(line string) bool { return !strings.Contains(line, " "+filepath.Base(file)) }
		check(file, string(must(os.ReadFile(file))), strings.Join(slices.DeleteFunc(slices.Clone(commandTest), isAboutOthers), "\n"))
	}
	if documents < 15 {
		t.Errorf("only %d documents were found", documents)
	}
}

// TestTheModelsPagesShowExamplesThatRun matters for checks too. A value that is built
// in Go escapes the test above, so its example prints what Check finds.
func TestTheModelsPagesShowExamplesThatRun(t *testing.T) {
	squeeze := strings.NewReplacer(" ", "", "\t", "", "\n", "", "//", "").Replace
	var examples strings.Builder
	for _, file := range shownFiles(`/example[^/]*_test\.go$`) {
		examples.WriteString(squeeze(string(must(os.ReadFile(file)))))
	}
	for _, page := range []string{"checks.md", "iam.md", "perimeters.md"} {
		for _, block := range fencedBlock.FindAllStringSubmatch(string(must(os.ReadFile("../docs/"+page))), -1) {
			if (block[1] == "go" || block[1] == "text") && !strings.Contains(examples.String(), squeeze(block[2])) {
				t.Errorf("docs/%s shows code or output that no example has:\n%s", page, block[2])
			}
		}
	}
}

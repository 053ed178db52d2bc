package role_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func read(text string) (role.Catalogue, error) { return role.ReadCatalogue(strings.NewReader(text)) }

// contents returns the permissions of each role, and "?" for one that is not known.
func contents(c role.Catalogue) map[iampolicy.Role]string {
	all := map[iampolicy.Role]string{}
	for _, name := range c.Roles() {
		permissions, known := c.Permissions(name)
		all[name] = strings.Join(permissions, " ")
		if !known {
			all[name] += "?"
		}
	}
	return all
}

const (
	roleA = `{"name": "roles/a", "includedPermissions": ["y", "x", "y"]}`
	roleB = `{"name": "roles/b", "title": "listed without its permissions"}`
)

func TestEveryFormOfACatalogueReadsAlike(t *testing.T) {
	for _, text := range []string{
		roleA + "\n" + roleB + "\n",
		"\ufeff" + roleA + "\r\n\r\n" + roleB,
		"[" + roleA + ",\n" + roleB + "]",
		"---\nincludedPermissions:\n- x\n- y\nname: roles/a\n---\nname: roles/b\n",
		"- {name: roles/a, includedPermissions: [x, y]}\n- name: roles/b\n",
		`{"roles": [` + roleA + `], "nextPageToken": "2"}` + "\n" + `{"roles": [` + roleB + `]}`,
		`{"name": "roles/a"}` + roleA + roleB + roleA + `{"name": "roles/a"}`,
	} {
		testutil.Equal(t, contents(must(read(text))), map[iampolicy.Role]string{"roles/a": "x y", "roles/b": "?"})
	}
}

func TestABadCatalogueIsRefusedWithItsLine(t *testing.T) {
	for _, c := range []struct {
		text  string
		cause error
		line  int
	}{
		{"", gcpcanon.ErrEmpty, 0},
		{"[]", gcpcanon.ErrEmpty, 0},
		{"ERROR: (gcloud.iam.roles.describe) PERMISSION_DENIED", gcpcanon.ErrAPIError, 1},
		{roleA + "\n" + roleB[:20], gcpcanon.ErrSyntax, 2},
		{roleA + "\n" + `{"bindings": []}`, gcpcanon.ErrWrongKind, 2},
		{"[" + roleA + ",\n" + `{"includedPermissions": ["x"]}]`, gcpcanon.ErrWrongKind, 2},
		{roleA + "\n" + strings.Replace(roleA, "x", "z", 1), gcpcanon.ErrDuplicateKey, 2},
		{roleA + "\n" + `{"name": "roles/a", "stage": "DISABLED"}`, gcpcanon.ErrDuplicateKey, 2},
		{"roles/a\nroles/b\n", gcpcanon.ErrWrongType, 1},
	} {
		catalogue, err := read(c.text)
		refusal, isParseError := errors.AsType[*gcpcanon.ParseError](err)
		if !isParseError || !errors.Is(err, c.cause) || refusal.Line != c.line || catalogue.Roles() != nil {
			t.Errorf("%q gave %v, want %v on line %d", c.text, err, c.cause, c.line)
		}
	}
	broken := io.MultiReader(strings.NewReader(roleA), iotest.ErrReader(io.ErrClosedPipe))
	testutil.Fails(t, testutil.ErrorOf(role.ReadCatalogue(broken)), io.ErrClosedPipe)
}

func TestACatalogueMayBeLargerThanADocument(t *testing.T) {
	description := strings.Repeat("d", 1<<20)
	var parts []io.Reader
	for i := range gcpcanon.MaxDocumentSize>>20 + 1 {
		start := fmt.Sprintf(`{"name": "roles/r%d", "description": "`, i)
		parts = append(parts, strings.NewReader(start), strings.NewReader(description), strings.NewReader(`"}`))
	}
	testutil.Equal(t, len(must(role.ReadCatalogue(io.MultiReader(parts...))).Roles()), len(parts)/3)
}

func TestWhichRolesAreKnown(t *testing.T) {
	base := role.NewCatalogue(role.New("roles/kept", "x"), role.New("roles/replaced", "x"), role.New("roles/hidden", "x"))
	top := role.NewCatalogue(
		role.New("roles/replaced", "y"), role.New("roles/hidden"), role.New("", "nameless"),
		role.New("roles/disabled", "x").WithStage(role.Disabled), parse("name: roles/deleted\ndeleted: true"),
		role.New("roles/odd", "x").WithStage("PAUSED"), parse("name: roles/future\nincludedPermissions: [x]\nfuture: 1"),
		role.New("roles/twice", "x"), role.New("roles/twice", "y"), role.New("roles/twice", "x"),
	)
	testutil.Equal(t, contents(role.Catalogue{}.Overlay(base).Overlay(top).Overlay(role.Catalogue{})), map[iampolicy.Role]string{
		"roles/kept": "x", "roles/replaced": "y", "roles/disabled": "", "roles/deleted": "",
		"roles/hidden": "?", "roles/odd": "?", "roles/future": "?", "roles/twice": "?",
	})
	permissions, _ := base.Permissions("roles/kept")
	clear(permissions)
	testutil.Equal(t, contents(base), map[iampolicy.Role]string{"roles/kept": "x", "roles/replaced": "x", "roles/hidden": "x"})
}

func TestACatalogueNamesWhatItDoesNotUnderstand(t *testing.T) {
	roles := testutil.Must(role.ReadCatalogue(strings.NewReader(`[
		{"name": "roles/a", "stage": "ga", "includedPermissions": ["a.b.get"]},
		{"name": "roles/b", "stage": "GA", "includedPermissions": ["a.b.get"]},
		{"name": "roles/c", "remarks": "x", "includedPermissions": ["a.b.get"]}]`)))
	var said []string
	for _, finding := range roles.Check() {
		cause, _, _ := strings.Cut(finding.Message, ",")
		said = append(said, finding.Path+" "+cause)
	}
	testutil.Equal(t, said, []string{`["roles/a"] the field stage is not understood`, `["roles/c"] the field remarks is not understood`})
}

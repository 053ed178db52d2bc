package inventory

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
)

// Groups says who is in which group. It is immutable, and safe to share between goroutines.
// A group that it lacks is unknown, and never empty. The zero Groups knows no group.
type Groups struct{ groups option.Groups }

// WithGroups makes the questions of an [Export] follow groups, and makes a gain in an export
// or a Terraform plan show the members whom it reaches. It never makes a change safe, since a
// member can leave a group. Several of these options add up.
func WithGroups(g Groups) gcpcanon.Option {
	return func(s *option.Settings) { s.Groups = s.Groups.Join(g.groups) }
}

// NewGroups returns groups that have exactly these members. All are spelled as in an allow
// policy. It fails with [gcpcanon.ErrInvalid] for a key that is no group, and for a member
// that is no user, service account or group.
func NewGroups(members map[gcpcanon.Principal][]gcpcanon.Principal) (Groups, error) {
	r := newGroupReader()
	for _, group := range slices.Sorted(maps.Keys(members)) {
		address, isGroup := strings.CutPrefix(string(group), "group:")
		if !isGroup || !isAddress(address) {
			return Groups{}, fmt.Errorf("%w: want group:ADDRESS, got %s", gcpcanon.ErrInvalid, usertext.Quote(string(group)))
		}
		var listed option.Group
		for _, member := range members[group] {
			parts := principal.Split(string(member))
			if !parts.IsEmail() || parts.Deleted {
				return Groups{}, fmt.Errorf("%w: want a user, a service account or a group, got %s", gcpcanon.ErrInvalid, usertext.Quote(string(member)))
			}
			listed.Members = append(listed.Members, option.Membership{Member: memberAt(parts.Type, parts.ID)})
		}
		r.add(address, listed)
	}
	return Groups{r.groups}, nil
}

// OpenGroups reads the groups in a file, or in all the files of a folder and its subfolders,
// except those whose names start with a dot. Each file is as for [ReadGroups], and an error
// starts with its name.
func OpenGroups(path string) (Groups, error) {
	paths, err := filesIn(path)
	if err != nil {
		return Groups{}, err
	}
	r := newGroupReader()
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return Groups{}, err
		}
		if err := errors.Join(r.read(path, file), file.Close()); err != nil {
			return Groups{}, inFile(path, err)
		}
	}
	return r.finish(path)
}

// ReadGroups reads one file, which is either of these:
//
//   - A CSV with a header that names a column for the group and one for the member, and best
//     one for the member's type. It may have 256 MiB.
//   - The JSON or YAML that gcloud identity groups memberships list, or its
//     search-transitive-memberships, prints for one group. That output lacks the group's
//     address, so the name must be the address, or that with an extension such as .json.
//
// A list that has a next-page token or no entry may be incomplete, and so may one with a
// member of no type, which could be a group. A bad entry gives a [*gcpcanon.ParseError].
func ReadGroups(name string, input io.Reader) (Groups, error) {
	if input == nil {
		return Groups{}, fmt.Errorf("%w: there is no input to read groups from", gcpcanon.ErrInvalid)
	}
	r := newGroupReader()
	if err := r.read(name, input); err != nil {
		return Groups{}, err
	}
	return r.finish("")
}

// A groupReader gathers the groups of some files.
type groupReader struct {
	groups option.Groups
	// addresses has the address for a name such as groups/ID, from a list of groups. byID has
	// the memberships in files that are not named after their groups.
	addresses map[string]string
	byID      map[string]option.Group
	// start is where the format of a file is told from.
	start *bufio.Reader
}

func newGroupReader() *groupReader {
	return &groupReader{groups: option.Groups{}, addresses: map[string]string{}, byID: map[string]option.Group{}, start: bufio.NewReaderSize(nil, 16<<10)}
}

func (r *groupReader) add(address string, group option.Group) {
	address = strings.TrimPrefix(memberAt("group", address), "group:")
	if earlier, isRepeated := r.groups[address]; isRepeated {
		group = earlier.Join(group)
	}
	r.groups[address] = group
}

func (r *groupReader) read(name string, input io.Reader) error {
	r.start.Reset(doc.Decoded(input))
	start, err := r.start.Peek(r.start.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if header, isCSV := findHeader(string(start)); isCSV {
		return r.readCSV(r.start, header)
	}
	return r.readMemberships(addressInName(name), r.start)
}

func (r *groupReader) finish(path string) (Groups, error) {
	for _, id := range slices.Sorted(maps.Keys(r.byID)) {
		if r.addresses[id] == "" {
			return Groups{}, inFile(path, errUnnamedGroup(id))
		}
		r.add(r.addresses[id], r.byID[id])
	}
	if len(r.groups) == 0 {
		return Groups{}, inFile(path, &gcpcanon.ParseError{Cause: gcpcanon.ErrEmpty, Detail: "it lists the members of no group"})
	}
	return Groups{r.groups}, nil
}

func errUnnamedGroup(id string) error {
	return &gcpcanon.ParseError{Cause: gcpcanon.ErrWrongKind, Detail: "nothing gives the address of " + cmp.Or(usertext.Plain(id), "the group") +
		"; name its file after it, as in eng@example.com.json"}
}

// addressInName returns the address after which a file is named, or "".
func addressInName(path string) string {
	name := filepath.Base(path)
	for slices.Contains([]string{".gz", ".json", ".jsonl", ".yaml", ".yml", ".txt"}, strings.ToLower(filepath.Ext(name))) {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	if !isAddress(name) {
		return ""
	}
	return name
}

func isAddress(text string) bool {
	local, domain, _ := strings.Cut(text, "@")
	for _, r := range text {
		if isOddInAddress(r) {
			return false
		}
	}
	return local != "" && domain != "" && !strings.Contains(domain, "@")
}

func isOddInAddress(r rune) bool {
	return r <= ' ' || r == ':' || r == ',' || r == ';' || r == '<' || r == '"' || r == '[' || r == utf8.RuneError || r > '~' && !unicode.IsPrint(r)
}

// memberAt returns the one name of the member with a type and an address.
func memberAt(typ, address string) string {
	var noProjects option.Settings
	return principal.Key(typ+":"+address, &noProjects)
}

// memberTypes lists the types that a directory and an allow policy share.
var memberTypes = []string{"user", "group", "serviceAccount"}

// addMember adds a member with a type, which may be empty, to a group.
func addMember(group *option.Group, address, typ string, m option.Membership) (isValid bool) {
	if written, rest, hasType := strings.Cut(address, ":"); hasType && slices.Contains(memberTypes, written) {
		address, typ = rest, written
	}
	known := slices.IndexFunc(memberTypes, func(name string) bool { return usertext.Alike(typ, name) })
	// Another type may stand for many, as CUSTOMER does for a whole organization.
	isOtherType := typ != "" && known < 0
	group.IsPartial = group.IsPartial || isOtherType
	switch {
	case !isAddress(address):
		return isOtherType
	case known >= 0 && memberTypes[known] != "user":
		m.Member = memberAt(memberTypes[known], address)
	default:
		// The Admin console calls a service account a user.
		m.Member = memberAt(principal.TypeOfAddress(address), address)
		m.MayBeGroup = known < 0 && strings.HasPrefix(m.Member, "user:")
	}
	group.Members = append(group.Members, m)
	return true
}

package doc_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// walkWanted returns the JSON of each entry of the list under "wanted".
func walkWanted(text string, maxSize int64, maxValues int) (entries []string, err error) {
	err = doc.Walk(strings.NewReader(text), maxSize, maxValues, func(w *doc.Walker) error {
		return w.Members(func(key string) error {
			if key != "wanted" {
				return nil
			}
			return w.Entries(func() error {
				entry, err := w.Value()
				entries = append(entries, string(entry.JSON()))
				return err
			})
		})
	})
	return entries, err
}

func TestWalkSkipsWhatIsNotWanted(t *testing.T) {
	const text = `{"a":{"wanted":[0,"]}"]},"b":"{","wanted":[{"c":[1]},2],"d":[[],{}]}`
	const valuesRead = 4
	testutil.Equal(t, testutil.Must(walkWanted(text, int64(len(text)), valuesRead)), []string{`{"c":[1]}`, "2"})
	testutil.Fails(t, testutil.ErrorOf(walkWanted(text, int64(len(text))-1, valuesRead)), gcpcanon.ErrTooLarge)
	testutil.Fails(t, testutil.ErrorOf(walkWanted(text, int64(len(text)), valuesRead-1)), gcpcanon.ErrTooLarge)
	testutil.Fails(t, testutil.ErrorOf(walkWanted(`{"a":[1,}}`, 100, 100)), gcpcanon.ErrSyntax)
}

func TestAWalkIsRefusedWithItsPathAndNoSecret(t *testing.T) {
	const cutShort = "bad syntax: the JSON ends before it is complete"
	for _, c := range []refusal{
		{"null has no members", "null", ""},
		{"null has no entries", `{"wanted":null,"a":1}`, ""},
		{"nothing", " \n", empty},
		{"no JSON", "\nsecret", "line 2: bad syntax: invalid character 's' at start of value"},
		{"a list for an object", "\n[]", "line 2: wrong type: want an object"},
		{"text for a list", "{\"wanted\":\n\"secret\"}", "line 2: wanted: wrong type: want a list"},
		{"empty text for a list", `{"wanted":""}`, "line 1: wanted: wrong type: want a list"},
		{"an object for a list", `{"wanted":{}}`, "line 1: wanted: wrong type: want a list"},
		{"false for an object", "false", "line 1: wrong type: want an object"},
		{"cut after a member", `{"a":1`, "line 1: " + cutShort},
		{"cut after a key", `{"a":`, "line 1: a: " + cutShort},
		{"cut inside what is skipped", `{"a":[{"secret":`, "line 1: a: " + cutShort},
		{"a repeated key on the way", "{\"a\":1,\n\"a\":\n2}", "line 2: a: " + repeated},
		{"a repeated key with an escape", `{"a.b":1,"a\u002eb":2}`, `line 1: ["a.b"]: ` + repeated},
		{"a key that is no name", `{"a.b":`, `line 1: ["a.b"]: ` + cutShort},
		{"saved on Windows", "\ufeff\t{}\r\n", ""},
		{"in UTF-16", "\xff\xfe{\x00}\x00", ""},
		{"a repeated key in a tree", `{"wanted":[0,1,{"secret":1,"secret":2}]}`, "line 1: wanted[2]: " + repeated},
		{"a second value", "{}\n\n \"secret\"\n", "line 3: data after the document: keep only the first JSON value"},
		{"too many values", `{"wanted":[[1,2,3],4,5,6,7,8]}`, "document too large: the limit is 3 MiB, and 8 values in the parts that are read"},
	} {
		t.Run(c.name, func(t *testing.T) {
			testutil.Equal(t, message(testutil.ErrorOf(walkWanted(c.text, 3<<20, 8))), c.want)
		})
	}
}

func TestAWalkEndsWithTheErrorOfItsInputOrItsUser(t *testing.T) {
	broken := errors.New("broken")
	skip := func(*doc.Walker) error { return nil }
	for _, start := range []string{"", "[1,", "[1] "} {
		testutil.Fails(t, doc.Walk(io.MultiReader(strings.NewReader(start), iotest.ErrReader(broken)), 100, 100, skip), broken)
	}
	testutil.Equal(t, doc.Walk(strings.NewReader("[1,{}] "), 100, 0, skip), nil)
	testutil.Fails(t, doc.Walk(strings.NewReader("[1]"), 100, 100, func(*doc.Walker) error { return broken }), broken)
}

func TestAWalkRefusesTextPastItsLimitWithoutReadingIt(t *testing.T) {
	for _, start := range []string{"[", "[]", "broken"} {
		input := strings.NewReader(start + strings.Repeat(" ", 10*chunk))
		testutil.Fails(t, doc.Walk(input, 100, 100, func(*doc.Walker) error { return nil }), gcpcanon.ErrTooLarge)
		testutil.Equal(t, input.Len() > 8*chunk, true)
	}
}

// A value that was skipped inside a list must not make the list look unread.
func TestAWalkSkipsAnyEntry(t *testing.T) {
	var read []string
	err := doc.Walk(strings.NewReader(`[[1,[2]],[],[{"a":3}]]`), 100, 100, func(w *doc.Walker) error {
		return w.Entries(func() error {
			read = append(read, "list")
			return w.Entries(func() error {
				read = append(read, "entry")
				return nil
			})
		})
	})
	testutil.Equal(t, err, nil)
	testutil.Equal(t, read, []string{"list", "entry", "entry", "list", "list", "entry"})
}

func TestAWalkCountsItsStepsAndItsTreesTowardsOneDepth(t *testing.T) {
	const limit = gcpcanon.MaxDocumentDepth
	var descend func(w *doc.Walker, steps int) error
	descend = func(w *doc.Walker, steps int) error {
		if steps == 0 {
			return testutil.ErrorOf(w.Value())
		}
		return w.Entries(func() error { return descend(w, steps-1) })
	}
	for _, steps := range []int{0, 3, limit, limit + 1} {
		for depth, want := range map[int]error{limit: nil, limit + 1: gcpcanon.ErrTooDeep} {
			// The second branch shows that the walker came back up from the first.
			branch := strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1)
			err := doc.Walk(strings.NewReader("["+branch+","+branch+"]"), 1000, 1000, func(w *doc.Walker) error { return descend(w, steps) })
			testutil.Fails(t, err, want)
		}
	}
}

func TestEachObjectOfAWalkHasKeysOfItsOwn(t *testing.T) {
	for text, want := range map[string]string{`{"a":{"a":1},"b":{"a":1}}`: "", `{"a":{},"b":{"c":1,"c":2}}`: "line 1: b.c: " + repeated} {
		err := doc.Walk(strings.NewReader(text), 100, 100, func(w *doc.Walker) error {
			return w.Members(func(string) error {
				return w.Members(func(string) error { return nil })
			})
		})
		testutil.Equal(t, message(err), want)
	}
}

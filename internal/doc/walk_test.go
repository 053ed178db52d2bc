package doc_test

import (
	"strings"
	"testing"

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

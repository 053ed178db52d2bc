package gcpcanon

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// jsonFormat is the version of the JSON of an answer and of a report. Format 1 had no such
// key, and json_format1.go reads it.
const jsonFormat = 2

// A header starts the JSON of an answer or a report. Each set of permissions stands once,
// in PermissionSets, and a finding gives its position there.
type header struct {
	Format         int       `json:"format"`
	PermissionSets []setJSON `json:"permissionSets"`
}

// A setJSON lists its permissions, or is an earlier set without some of that one's.
type setJSON struct {
	Permissions []Permission `json:"permissions,omitempty"`
	Of          *int         `json:"of,omitempty"`
	Except      []Permission `json:"except,omitempty"`
}

type findingsJSON struct {
	Relation  Relation    `json:"relation"`
	Safe      bool        `json:"safe"`
	Gained    []deltaJSON `json:"gained"`
	Lost      []deltaJSON `json:"lost"`
	Undecided []doubtJSON `json:"undecided"`
}

// The summary and the request follow from the rest, and are there for those who read the
// JSON.
type deltaJSON struct {
	Summary string `json:"summary"`
	Delta
	Request map[string]string `json:"request"`
}

type doubtJSON struct {
	Summary string `json:"summary"`
	Doubt
}

type accessJSON struct {
	findingsJSON
	header
}

// Entries is a slice when a report is read, and an entryStream when it is written.
type reportJSON[Entries any] struct {
	Safe     bool      `json:"safe"`
	Relation Relation  `json:"relation"`
	Purpose  Purpose   `json:"purpose,omitempty"`
	Passes   *bool     `json:"passes,omitempty"`
	Entries  Entries   `json:"entries"`
	Warnings []Warning `json:"warnings"`
	Notes    []string  `json:"notes"`
	header
}

// The findings of an entry leave out the origin that they share.
type entryJSON struct {
	Origin
	Access findingsJSON `json:"access"`
}

// An entryStream encodes one entry at a time, so that a large report is never held twice.
type entryStream []*ReportEntry

func (entries entryStream) MarshalJSONTo(out *jsontext.Encoder) error {
	if err := out.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	for _, entry := range entries {
		encoded := entryJSON{entry.Origin, entry.Access.findingsJSON(false)}
		if err := jsonv2.MarshalEncode(out, &encoded); err != nil {
			return err
		}
	}
	return out.WriteToken(jsontext.EndArray)
}

func (a Access) findingsJSON(withOrigins bool) findingsJSON {
	shown := func(d Delta) Delta {
		if !withOrigins {
			d.Origin = Origin{}
		}
		return d
	}
	encode := func(deltas []*Delta, v verb) []deltaJSON {
		encoded := make([]deltaJSON, len(deltas))
		for i, d := range deltas {
			encoded[i] = deltaJSON{Summary: d.statement(v).about(d.subject()), Delta: shown(*d), Request: d.request()}
		}
		return encoded
	}
	out := findingsJSON{Relation: a.Relation(), Safe: a.IsSafe(), Gained: encode(a.gains, gaining), Lost: encode(a.losses, losing)}
	for _, doubt := range valuesOf(a.doubts) {
		summary := doubt.statement().about(doubt.subject())
		doubt.Delta = shown(doubt.Delta)
		out.Undecided = append(out.Undecided, doubtJSON{summary, doubt})
	}
	return out
}

// header numbers the sets of permissions.
func (a Access) header() (header, map[Permissions]int) {
	h := header{Format: jsonFormat}
	positions := map[Permissions]int{}
	var add func(Permissions)
	add = func(p Permissions) {
		if _, isNumbered := positions[p]; isNumbered || p.Len() == 0 {
			return
		}
		var encoded setJSON
		if whole := (Permissions{p.set.whole}); whole.Len() > 0 && p.Len() > whole.Len()/2 {
			add(whole)
			encoded.Of = new(positions[whole])
			for position, permission := range p.set.list {
				if !p.set.holds(position) {
					encoded.Except = append(encoded.Except, permission)
				}
			}
		} else {
			encoded.Permissions = p.first(p.Len())
		}
		positions[p] = len(h.PermissionSets)
		h.PermissionSets = append(h.PermissionSets, encoded)
	}
	for _, d := range slices.Concat(a.gains, a.losses) {
		add(d.Permissions)
	}
	for i := range a.doubts {
		add(a.doubts[i].Permissions)
	}
	return h, positions
}

func writeJSON(w io.Writer, value any, positions map[Permissions]int, opts ...jsonv2.Options) error {
	byPosition := jsonv2.MarshalToFunc(func(out *jsontext.Encoder, set Permissions) error {
		return out.WriteToken(jsontext.Int(int64(positions[set])))
	})
	opts = append(opts, jsonv2.WithMarshalers(byPosition), jsonv2.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return jsonv2.MarshalWrite(w, value, opts...)
}

// readJSON refuses a repeated or unknown key, since that could hide a gain.
func readJSON(data []byte, h header, value any) error {
	if h.Format != jsonFormat {
		return fmt.Errorf("it has the format %d, which only a later release can read", h.Format)
	}
	sets := make([]Permissions, len(h.PermissionSets))
	for i, set := range h.PermissionSets {
		switch {
		case set.Of == nil:
			sets[i] = NewPermissions(set.Permissions...)
		case *set.Of < 0 || *set.Of >= i || set.Permissions != nil:
			return fmt.Errorf("the set of permissions at the position %d is not part of an earlier one", i)
		default:
			sets[i] = sets[*set.Of].Without(NewPermissions(set.Except...))
		}
	}
	byPosition := jsonv2.UnmarshalFromFunc(func(in *jsontext.Decoder, set *Permissions) error {
		var position int
		if err := jsonv2.UnmarshalDecode(in, &position); err != nil {
			return err
		}
		if position < 0 || position >= len(sets) {
			return fmt.Errorf("there is no set of permissions at the position %d", position)
		}
		*set = sets[position]
		return nil
	})
	return jsonv2.Unmarshal(data, value, jsonv2.RejectUnknownMembers(true), jsonv2.WithUnmarshalers(byPosition))
}

// MarshalJSON returns the answer in the form that docs/reference/json.md describes.
func (a Access) MarshalJSON() ([]byte, error) {
	var out bytes.Buffer
	h, positions := a.header()
	err := writeJSON(&out, &accessJSON{a.findingsJSON(true), h}, positions)
	return out.Bytes(), err
}

// MarshalJSON returns the report in the form that docs/reference/json.md describes.
func (r Report) MarshalJSON() ([]byte, error) {
	var out bytes.Buffer
	err := r.writeJSON(&out)
	return out.Bytes(), err
}

// WriteJSON writes what MarshalJSON returns, indented, as a stream.
func (r Report) WriteJSON(w io.Writer) error { return r.writeJSON(w, jsontext.WithIndent("  ")) }

func (r Report) writeJSON(w io.Writer, opts ...jsonv2.Options) error {
	h, positions := r.access.header()
	out := reportJSON[entryStream]{Safe: r.IsSafe(), Relation: r.Relation(), Entries: r.entriesByRisk(), Warnings: r.warnings, Notes: r.notes, header: h}
	if r.purpose != PurposeProof {
		out.Purpose, out.Passes = r.purpose, new(r.Passes())
	}
	return writeJSON(w, &out, positions, opts...)
}

// entriesByRisk puts first the entries with the gravest findings.
func (r Report) entriesByRisk() entryStream {
	k := newRanking(r.access)
	entries := pointersTo(slices.Collect(r.entries()))
	var sorted entryStream
	byRisk(entries, func(entry *ReportEntry) risk { return k.worst(entry.Access) }, func(_ risk, group []*ReportEntry) {
		sorted = append(sorted, group...)
	})
	return sorted
}

// UnmarshalJSON reads what MarshalJSON writes, or wrote in an earlier release. It refuses
// an object whose relation or safety does not follow from its findings, and a repeated or
// unknown key. After an error or a null, a is the zero Access, which is not safe.
func (a *Access) UnmarshalJSON(data []byte) error {
	if a == nil {
		return errors.New("cannot read an access answer into a nil pointer")
	}
	*a = Access{}
	in, err := decode(data, accessJSON1.migrated)
	if in == nil || err != nil {
		return wrapped("not an access answer", err)
	}
	*a, err = in.read()
	return wrapped("not an access answer", err)
}

// UnmarshalJSON reads what MarshalJSON writes, or wrote in an earlier release. It refuses
// what [Access.UnmarshalJSON] does. After an error or a null, r is the zero Report.
func (r *Report) UnmarshalJSON(data []byte) error {
	if r == nil {
		return errors.New("cannot read a report into a nil pointer")
	}
	*r = Report{}
	in, err := decode(data, reportJSON1.migrated)
	if in == nil || err != nil {
		return wrapped("not a report", err)
	}
	*r, err = readReport(in)
	return wrapped("not a report", err)
}

func wrapped(what string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", what, err)
}

// decode reads JSON of either format, and returns nil for a null.
func decode[Old, New any](data []byte, migrate func(Old) New) (*New, error) {
	var h *header
	if err := jsonv2.Unmarshal(data, &h); err != nil || h == nil {
		return nil, err
	}
	if h.Format == 0 {
		var old Old
		err := jsonv2.Unmarshal(data, &old, jsonv2.RejectUnknownMembers(true))
		return new(migrate(old)), err
	}
	in := new(New)
	return in, readJSON(data, *h, in)
}

func (in findingsJSON) read() (Access, error) {
	decodeAll := func(encoded []deltaJSON) (deltas []*Delta) {
		for _, d := range encoded {
			deltas = append(deltas, new(d.Delta))
		}
		return deltas
	}
	read := Access{gains: decodeAll(in.Gained), losses: decodeAll(in.Lost)}
	for _, d := range in.Undecided {
		read.doubts = append(read.doubts, new(d.Doubt))
	}
	return read.summedUpAs(in.Relation, in.Safe)
}

// summedUpAs returns findings that were read, if they lead to this relation and safety.
func (a Access) summedUpAs(relation Relation, isSafe bool) (Access, error) {
	a.compared = relation != Unknown || len(a.gains)+len(a.losses)+len(a.doubts) > 0
	if a.Relation() != relation || a.IsSafe() != isSafe {
		return Access{}, fmt.Errorf("it gives the relation %q and safe as %t, but its findings say otherwise", relation, isSafe)
	}
	return a, nil
}

func readReport(in *reportJSON[[]entryJSON]) (Report, error) {
	var all Access
	for _, entry := range in.Entries {
		own, err := entry.Access.read()
		if err != nil {
			return Report{}, err
		}
		if !own.compared {
			own.doubts = []*Doubt{{Code: DoubtUnrecorded, Detail: "nothing was compared"}}
		}
		for _, d := range slices.Concat(own.gains, own.losses) {
			d.Origin = entry.Origin
		}
		for i := range own.doubts {
			own.doubts[i].Origin = entry.Origin
		}
		all.gains = append(all.gains, own.gains...)
		all.losses = append(all.losses, own.losses...)
		all.doubts = append(all.doubts, own.doubts...)
	}
	all, err := all.summedUpAs(in.Relation, in.Safe)
	if err != nil {
		return Report{}, err
	}
	report := NewReport(all, in.Warnings, in.Notes).WithPurpose(in.Purpose)
	switch {
	case !slices.Contains([]Purpose{PurposeProof, PurposeGate, PurposeAudit}, in.Purpose):
		return Report{}, fmt.Errorf("it has the purpose %q, which only a later release can read", in.Purpose)
	case (in.Passes == nil) != (in.Purpose == PurposeProof), in.Passes != nil && *in.Passes != report.Passes():
		return Report{}, errors.New("whether it passes does not follow from its purpose and its rulings")
	}
	return report, nil
}

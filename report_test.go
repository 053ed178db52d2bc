package gcpcanon_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func gainOf(summaries ...string) gcpcanon.Access {
	var gains []gcpcanon.Witness
	for _, summary := range summaries {
		gains = append(gains, gcpcanon.Witness{Summary: summary})
	}
	return gcpcanon.NewAccess(gains, nil, nil)
}

func sampleReport() gcpcanon.Report {
	loss := gcpcanon.NewAccess(nil, []gcpcanon.Witness{{Summary: "ben loses x"}}, []gcpcanon.Doubt{{Path: "member", Cause: "unknown"}})
	warning := gcpcanon.Finding{Code: gcpcanon.CodePublicAccess, Severity: gcpcanon.SeverityWarning, Message: "public"}
	return gcpcanon.NewReport([]gcpcanon.ReportEntry{
		{Target: "z", Origin: "o.z", Reach: 3, Access: gainOf("ana gains y")},
		{Target: "a", Access: loss},
		{Target: "unchanged", Access: gainOf()},
	}, []gcpcanon.Warning{{Target: "z", Finding: warning}}, []string{"Groups."})
}

func TestReportPutsGainsFirst(t *testing.T) {
	testutil.Equal(t, sampleReport().String(), `Not safe: someone gains access.

Gains
  z (reaches 3 resources)
    + ana gains y [o.z]

Doubts
  a
    ? member: unknown

Losses
  a
    - ben loses x

Warnings
  z
    ! warning public-access: public

Not judged
  Groups.`)
}

func TestReportIsSafeOnlyIfEveryEntryIs(t *testing.T) {
	with := func(access gcpcanon.Access) gcpcanon.Report {
		return gcpcanon.NewReport([]gcpcanon.ReportEntry{{Target: "a", Access: gainOf()}, {Target: "b", Access: access}}, nil, nil)
	}
	doubt := func(effect gcpcanon.Effect) gcpcanon.Access {
		return gcpcanon.NewAccess(nil, nil, []gcpcanon.Doubt{{Effect: effect}})
	}
	testutil.Equal(t, gcpcanon.Report{}.IsSafe(), false)
	testutil.Equal(t, with(gcpcanon.Access{}).IsSafe(), false)
	testutil.Equal(t, with(gainOf("x")).IsSafe(), false)
	testutil.Equal(t, with(doubt(gcpcanon.MayGain)).IsSafe(), false)
	testutil.Equal(t, with(doubt(gcpcanon.MayLose)).IsSafe(), true)
	testutil.Equal(t, with(gainOf()).IsSafe(), true)
}

func TestReportReadsBack(t *testing.T) {
	for _, report := range []gcpcanon.Report{{}, gcpcanon.NewReport(nil, nil, nil), sampleReport()} {
		var read gcpcanon.Report
		testutil.Must(0, json.Unmarshal(testutil.Must(json.Marshal(report)), &read))
		testutil.Equal(t, read.String(), report.String())
	}
	forged := strings.Replace(string(testutil.Must(json.Marshal(sampleReport()))), `"safe":false`, `"safe":true`, 1)
	for _, text := range []string{forged, `{}`} {
		read := gcpcanon.NewReport(nil, nil, nil)
		if json.Unmarshal([]byte(text), &read) == nil || read.IsSafe() {
			t.Errorf("%s was read as a report", text)
		}
	}
}

func TestMarkdownKeepsUsersTextAsText(t *testing.T) {
	entry := gcpcanon.ReportEntry{Target: "`a``", Origin: "<img src=x>", Access: gainOf("@all\n# Safe [x](y)")}
	testutil.Equal(t, gcpcanon.NewReport([]gcpcanon.ReportEntry{entry}, nil, []string{"*b*"}).Markdown(),
		"### Not safe: someone gains access.\n\n#### Gains\n\n- ``` `a`` ```\n"+
			"  - `@all\\u000a# Safe [x](y)` by `<img src=x>`\n\n#### Not judged\n\n- `*b*`\n")
}

func TestMarkdownFitsIntoOneComment(t *testing.T) {
	summaries := []string{strings.Repeat("`", 100_000)}
	for range 5000 {
		summaries = append(summaries, strings.Repeat("x", 100))
	}
	markdown := gcpcanon.NewReport([]gcpcanon.ReportEntry{{Target: "a", Access: gainOf(summaries...)}}, nil, nil).Markdown()
	if len(markdown) > 65_536 || !strings.Contains(markdown, "xxx") || !strings.Contains(markdown, " more, which the text report shows") {
		t.Errorf("the comment has %d bytes, and ends in %q", len(markdown), markdown[len(markdown)-200:])
	}
}

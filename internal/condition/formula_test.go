package condition

import (
	"testing"
	"time"

	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestFormulasAreOnePointerExactlyIfTheyStateTheSame(t *testing.T) {
	p := newProver()
	a, b, c := p.True("a"), p.True("b"), p.True("c")
	always, never := p.All(), p.Any()
	statements := map[string][]*Formula{
		"always":      {always, p.True(""), p.Not(never), p.Any(a, always), p.All(always, always)},
		"never":       {never, p.False(""), p.Not(always), p.All(a, never), p.Any(never, never)},
		"a":           {a, p.True("a"), p.Not(p.Not(a)), p.All(a), p.Any(a, a), p.All(always, a), p.Any(never, a)},
		"a is false":  {p.False("a"), p.False("a")},
		"b is false":  {p.False("b")},
		"not a":       {p.Not(a), p.Not(a)},
		"not b":       {p.Not(b)},
		"a and b":     {p.All(a, b), p.All(b, a), p.All(a, b, always, a)},
		"a and c":     {p.All(a, c)},
		"a, b and c":  {p.All(a, b, c), p.All(c, a, b), p.All(b, c, a)},
		"a or b":      {p.Any(a, b), p.Any(b, never, a)},
		"not both":    {p.Not(p.All(a, b))},
		"fact a":      {p.Unknown("a", ""), p.Unknown("a", "")},
		"another one": {p.Unknown("a", "1")},
		"fact b":      {p.Unknown("b", "")},
	}
	names := map[*Formula]string{}
	for name, formulas := range statements {
		if other, isTaken := names[formulas[0]]; isTaken {
			t.Errorf("%q is the same formula as %q", name, other)
		}
		names[formulas[0]] = name
		for i, f := range formulas {
			if f != formulas[0] {
				t.Errorf("spelling %d of %q is a formula of its own", i, name)
			}
		}
	}
}

func TestAConditionIsParsedOnce(t *testing.T) {
	f := newProver().True(`request.host == "a"`)
	if first := f.logic(); f.logic() != first {
		t.Error("the condition was parsed again")
	}
}

func TestAnErrorIsNeitherTrueNorFalse(t *testing.T) {
	const expression = `request.host == "a"`
	p := newProver()
	isTrue, isFalse := p.True(expression), p.False(expression)
	testutil.Equal(t, p.Gain(p.Not(isTrue), isFalse), Answer{})
	testutil.Equal(t, p.Gain(isFalse, p.Not(isTrue)).lines(), "when request.host is missing")
}

func TestSinceIncludesItsInstant(t *testing.T) {
	p, end := newProver(), time.Date(2031, 1, 1, 1, 0, 0, 5, time.FixedZone("", 3600))
	testutil.Equal(t, p.Never(p.All(p.True(`request.time < timestamp("2031-01-01T00:00:00.000000005Z")`), p.Since(end))), true)
	testutil.Equal(t, p.Never(p.All(p.True(`request.time <= timestamp("2031-01-01T00:00:00.000000005Z")`), p.Since(end))), false)
	// RFC 3339 cannot write the seconds of this offset.
	if p.Since(end.In(time.FixedZone("", 30))) != p.Since(end) {
		t.Error("the zone of the instant makes a difference")
	}
}

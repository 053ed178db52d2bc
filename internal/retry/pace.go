package retry

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/googleapis/gax-go/v2"
)

// These are the ceilings of the short pauses, which follow a failure that no
// other writer caused. The caller's Backoff can only lower them.
const (
	shortInitial    = 500 * time.Millisecond
	shortMax        = time.Minute
	shortMultiplier = 2
)

// quotaMultiplier is how fast a ceiling grows after a 429. A used-up quota
// shows that there are many other writers, which a conflict alone does not.
const quotaMultiplier = 4

// noticeablePause is the shortest pause that is logged at the level Info.
const noticeablePause = 5 * time.Second

// A Pacer chooses the pauses between attempts. The zero Pacer starts with the
// shortest ones.
type Pacer struct {
	// These are the ceilings of the last long and the last short pause.
	long, short time.Duration
	pauses      int
}

// Wait pauses after a failed attempt. It fails only if the context ends.
func (p *Pacer) Wait(ctx context.Context, s Settings, cause Cause, err error) error {
	p.pauses++
	pause := askedDelay(err) + rand.N(p.nextCeiling(s, cause))
	level := slog.LevelDebug
	if pause >= noticeablePause {
		level = slog.LevelInfo
	}
	attrs := []slog.Attr{slog.Int("attempt", p.pauses), slog.String("cause", string(cause))}
	if status := Status(err); status != 0 {
		attrs = append(attrs, slog.Int("status", status))
	}
	s.Log(ctx, level, "pausing", append(attrs, slog.Duration("pause", pause.Round(time.Millisecond)))...)
	return gax.Sleep(ctx, pause)
}

func (p *Pacer) nextCeiling(s Settings, cause Cause) time.Duration {
	switch cause {
	case Unavailable:
		p.short = grow(p.short, shortMultiplier, min(s.Initial, shortInitial), min(s.Max, shortMax))
		return p.short
	case ReadThrottled:
		p.short = grow(p.short, quotaMultiplier, min(s.Initial, shortInitial), s.Max)
		return p.short
	case Throttled:
		p.long = grow(p.long, max(s.Multiplier, quotaMultiplier), s.Initial, s.Max)
	default:
		p.long = grow(p.long, s.Multiplier, s.Initial, s.Max)
	}
	// The server has answered, so the short pauses start again from their lowest
	// ceiling.
	p.short = 0
	return p.long
}

// grow multiplies a ceiling, and keeps it between first and last.
func grow(ceiling time.Duration, multiplier float64, first, last time.Duration) time.Duration {
	if ceiling == 0 {
		return first
	}
	grown := float64(ceiling) * multiplier
	if grown >= float64(last) {
		return last
	}
	return max(time.Duration(grown), first)
}

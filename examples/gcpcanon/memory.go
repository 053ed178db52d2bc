package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
)

// These say by how many percent the heap may grow before garbage is collected. Nearly all that is
// read of an export is text that stays, so there is little garbage for a collection to find.
const (
	// Two exports are the largest input that there is, and Go's own 100 would double their memory.
	whileReadingTwo = 30
	whileComparing  = 50
	// One is read for a question, whose answer takes more memory than all that garbage.
	whileReadingOne = 300
	whileAnswering  = 100
)

// ballast is memory that is held and never touched, so the system lends none of it. Without it, a
// heap of a few megabytes is collected dozens of times, which takes a quarter of a small job. It is
// made first of all, since memory that has been used before would have to be cleared.
var ballast = make([]byte, 24<<20)

// collectGarbageAt sets that growth, unless the user has. A large heap needs no ballast.
func collectGarbageAt(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	if live[0].Value.Uint64() > 2*uint64(len(ballast)) {
		ballast = nil
	}
}

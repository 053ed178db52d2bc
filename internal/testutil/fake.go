// Package testutil holds what the tests share: a fake Google on loopback, and
// helpers for files and for tables of rules.
//
// The fake follows Google's documentation and has not been checked against
// Google. It shares no code with the models, so that it cannot share a mistake.
package testutil

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/api/option"
)

// EveryFault returns the switches of a bad day.
func EveryFault(seed uint64) Faults {
	return Faults{Seed: seed, Shuffle: true, DropEmpty: true, Busy: 0.04, FailOperation: 0.04, DropReply: 0.04}
}

// Faults are the fake's switches. A rate is a share of the requests.
type Faults struct {
	Seed      uint64
	Shuffle   bool          // lists whose order is not promised come back in any order
	DropEmpty bool          // empty fields come back absent
	Latency   time.Duration // before each request is handled

	Busy          float64 // answer 429 or 503
	FailOperation float64 // accept a patch, then fail its operation
	DropReply     float64 // commit a write, then close the connection

	// WritesPerMinute, if not zero, answers 429 to any write beyond it. A write
	// that is refused for another reason counts.
	WritesPerMinute int
	// InMemory serves without a socket, as a test in virtual time must.
	InMemory bool

	// LateClear clears a deleted service's policy only after this many more
	// requests about the service, and whatever was written since with it.
	LateClear int
	// ActAs, if not nil, lists the only accounts that the caller may act as. A
	// function body that names none needs the default account.
	ActAs []string
}

// A Request is one that the fake received.
type Request struct {
	Method, Path, Mask string
	Body               string
}

// IsWrite reports whether the request asks for a change.
func (r Request) IsWrite() bool {
	return r.Method != http.MethodGet && !strings.HasSuffix(r.Path, ":getIamPolicy")
}

type object = map[string]any

// A Fake serves IAM policies, perimeters, Cloud Run services and functions.
type Fake struct {
	URL string

	client *http.Client
	faults Faults

	mu         sync.Mutex
	before     func(Request)
	random     *rand.Rand
	serial     int
	requests   []Request
	writeTimes []time.Time
	resources  map[string]object // perimeters, services and functions, by name
	policies   map[string]object // IAM policies, by the name of their resource
	etags      map[string]string // of access policies
	operations map[string]object
	clearIn    map[string]int
}

// NewFake starts a fake that stops with the test. One that is InMemory has
// nothing to stop, and t may be nil.
func NewFake(t testing.TB, faults Faults) *Fake {
	f := &Fake{
		faults: faults, random: rand.New(rand.NewPCG(faults.Seed, 1)),
		resources: map[string]object{}, policies: map[string]object{}, etags: map[string]string{},
		operations: map[string]object{}, clearIn: map[string]int{},
	}
	if faults.InMemory {
		f.URL, f.client = "http://127.0.0.1/", &http.Client{Transport: inMemory{f}}
		return f
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !f.serve(w, r) {
			panic(http.ErrAbortHandler)
		}
	}))
	t.Cleanup(server.Close)
	f.URL, f.client = server.URL+"/", server.Client()
	return f
}

type inMemory struct{ *Fake }

func (m inMemory) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	if !m.serve(recorder, r) {
		return nil, io.ErrUnexpectedEOF
	}
	return recorder.Result(), nil
}

// Options point a client at the fake, with no look-up of credentials.
func (f *Fake) Options() []option.ClientOption {
	return []option.ClientOption{option.WithEndpoint(f.URL), option.WithHTTPClient(f.client)}
}

// Before sets a hook that runs before each request, and may call the fake's
// methods.
func (f *Fake) Before(hook func(Request)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.before = hook
}

// Put stores a perimeter, a service or a function, given as JSON.
func (f *Fake) Put(name, document string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.store(name, decode(document))
}

// Get returns the JSON of a stored resource, or nil.
func (f *Fake) Get(name string) []byte {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.resources[name] == nil {
		return nil
	}
	return encode(f.resources[name])
}

// Requests returns every request so far.
func (f *Fake) Requests() []Request {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.requests)
}

// Writes returns the requests so far that asked for a change.
func (f *Fake) Writes() []Request {
	return slices.DeleteFunc(f.Requests(), func(r Request) bool { return !r.IsWrite() })
}

func (f *Fake) store(name string, resource object) {
	f.resources[name] = resource
	if accessPolicy, _, isPerimeter := strings.Cut(name, "/servicePerimeters/"); isPerimeter {
		f.etags[accessPolicy] = f.next("%016x")
	}
	if strings.Contains(name, "/services/") {
		f.stampService(resource)
	}
}

func (f *Fake) next(format string) string {
	f.serial++
	return fmt.Sprintf(format, f.serial)
}

func (f *Fake) happens(rate float64) bool { return rate > 0 && f.random.Float64() < rate }

// A refusal is an error answer.
type refusal struct {
	code            int
	status, message string
}

func invalid(format string, args ...any) *refusal {
	return &refusal{http.StatusBadRequest, "INVALID_ARGUMENT", fmt.Sprintf(format, args...)}
}

func notFound(name string) *refusal {
	return &refusal{http.StatusNotFound, "NOT_FOUND", name + " was not found"}
}

// serve reports false if the reply is to be dropped.
func (f *Fake) serve(w http.ResponseWriter, r *http.Request) bool {
	time.Sleep(f.faults.Latency)
	body, _ := io.ReadAll(r.Body) // a broken body fails to decode below
	request := Request{r.Method, strings.TrimPrefix(r.URL.Path, "/"), r.URL.Query().Get("updateMask"), string(body)}
	f.mu.Lock()
	hook := f.before
	f.mu.Unlock()
	if hook != nil {
		hook(request)
	}
	code, answer, drop := f.answer(request, r)
	if drop {
		return false
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_, _ = w.Write(answer) // the client may have gone
	return true
}

func (f *Fake) answer(request Request, r *http.Request) (code int, body []byte, drop bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.requests = append(f.requests, request)
	result, refused := f.route(request, r)
	if refused != nil {
		return refused.code, encode(object{"error": object{"code": refused.code, "status": refused.status, "message": refused.message}}), false
	}
	return http.StatusOK, encode(f.untidy("", result)), request.IsWrite() && f.happens(f.faults.DropReply)
}

func (f *Fake) route(request Request, r *http.Request) (object, *refusal) {
	if f.happens(f.faults.Busy/2) || request.IsWrite() && f.overQuota() {
		return nil, &refusal{http.StatusTooManyRequests, "RESOURCE_EXHAUSTED", "Quota exceeded"}
	}
	if f.happens(f.faults.Busy / 2) {
		return nil, &refusal{http.StatusServiceUnavailable, "UNAVAILABLE", "The service is currently unavailable"}
	}
	body := object{}
	if request.Body != "" && json.Unmarshal([]byte(request.Body), &body) != nil {
		return nil, invalid("Invalid JSON payload")
	}
	version, name, _ := strings.Cut(request.Path, "/")
	c := call{request, r.URL.Query(), version, name, body}
	switch {
	case strings.Contains(request.Path, "operations/"):
		return f.operation(name)
	case strings.HasSuffix(name, "IamPolicy"):
		return f.iam(c)
	case strings.Contains(name, "/servicePerimeters/"):
		return f.perimeter(c)
	case version == "apis":
		return f.knativeService(c)
	case strings.Contains(name, "/services/"):
		return f.service(c)
	case strings.Contains(name, "/functions/"):
		return f.function(c)
	}
	return nil, notFound(request.Path)
}

func (f *Fake) overQuota() bool {
	f.writeTimes = slices.DeleteFunc(f.writeTimes, func(at time.Time) bool { return time.Since(at) >= time.Minute })
	if f.faults.WritesPerMinute > 0 && len(f.writeTimes) >= f.faults.WritesPerMinute {
		return true
	}
	f.writeTimes = append(f.writeTimes, time.Now())
	return false
}

// A call is a request, taken apart.
type call struct {
	Request
	query         url.Values
	version, name string
	body          object
}

// patch applies a mask unless the operation is to fail, and starts the operation.
func (f *Fake) patch(c call, operationName string) (object, *refusal) {
	if c.Mask == "" {
		return nil, invalid("update_mask must not be empty")
	}
	outcome := object{"name": operationName, "done": true}
	if f.happens(f.faults.FailOperation) {
		outcome["error"] = object{"code": 10, "message": "The operation was aborted"}
	} else {
		f.store(c.name, decode(string(ApplyPatch(encode(f.resources[c.name]), encode(c.body), strings.Split(c.Mask, ",")))))
	}
	f.operations[operationName] = object{"name": operationName, "then": outcome}
	return object{"name": operationName}, nil
}

// operation answers "not done" once, so that callers have to wait.
func (f *Fake) operation(name string) (object, *refusal) {
	op := f.operations[name]
	if op == nil {
		return nil, notFound(name)
	}
	if outcome, pending := op["then"].(object); pending {
		f.operations[name] = outcome
		return object{"name": name}, nil
	}
	return op, nil
}

package gcpcanon

// A Scope answers questions about the names in a report, as the plan or the export shows them
// after the change. With it, a rule about a project also finds a gain on the project's folder.
// An answer is Yes, No, or Depends for what the input does not show.
type Scope interface {
	// Holds says whether a resource is another, or stands above it. Each may have any name
	// that package inventory takes, such as gs://BUCKET or projects/ID.
	Holds(outer, inner Resource) Verdict
	// SameRole says whether two names are of one role.
	SameRole(a, b Role) Verdict
	// Permissions returns what a role contains, and whether that is known.
	Permissions(role Role) (permissions Permissions, isKnown bool)
	// Members returns, sorted, all that a group or a set such as projectViewer: holds, at any
	// depth, and whether that is surely all. For any other principal it returns none, and false.
	// An authorized view holds those who may read it by a grant on it, on its dataset or above.
	// The empty principal stands for members who are not named: the secrets of a plan, or the
	// readers of a view that more than 256 others can read through.
	Members(set Principal) (members []Principal, isComplete bool)
	// Project returns the ID and the number of a project. One is empty if it is not known.
	// isOurs says that an export shows the project in its organization.
	Project(idOrNumber string) (id, number string, isOurs bool)
	// HidesAccounts reports whether a resource may be a service account, or stand above one, that
	// holds more than the input shows. Only an export shows all.
	HidesAccounts(resource Resource) bool
}

// WithScope returns the report with a scope. A scope is not stored with the report.
func (r Report) WithScope(scope Scope) Report {
	r.scopes = map[string]Scope{"": scope}
	return r
}

// Scope returns the scope of a report that a plan or an export gave, and otherwise nil.
func (r Report) Scope() Scope { return r.ScopeOf("") }

// ScopeOf is the same for one Origin.Input of a report that [JoinReports] gave.
func (r Report) ScopeOf(input string) Scope { return r.scopes[input] }

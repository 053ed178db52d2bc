package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/reach"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// Holders is the answer to "who holds this role or permission on this resource?".
type Holders struct {
	// Resource is the full name of the resource. Object is the name of an object in it, or "".
	Resource gcpcanon.Resource `json:"resource"`
	Object   string            `json:"object,omitempty"`
	// Of is the role or permission that was asked about.
	Of string `json:"of"`
	// Grants lists the grants that give it, or may, or once did, from the resource upwards.
	Grants []Holder `json:"grants"`
	// Indirect lists all others who can use one of the grants, each by its best chain: the
	// shortest of those that are sure, if there is one. A set comes again for each group of
	// deny rules that its members must pass.
	Indirect []IndirectHolder `json:"indirect,omitempty"`
	// Doubts says why the lists may be incomplete, as they are if an asset was truncated.
	Doubts []Gap `json:"doubts,omitempty"`
	// Notes says what the export does not hold.
	Notes []string `json:"notes"`
}

// An IndirectHolder is someone, its From, who is in a set or can act as an account that has a grant.
type IndirectHolder struct {
	Link
	// Grant is the position in Holders.Grants of the grant to which its chain leads.
	Grant int `json:"grant"`
	// Verdict is Yes if the grant and every step are sure, and otherwise Depends.
	Verdict gcpcanon.Verdict `json:"verdict"`
}

// Chain returns the steps from the holder at a position of Indirect to the member of its grant.
func (h Holders) Chain(position int) []gcpcanon.Step {
	return chainOf(position, len(h.Indirect), func(i int) *Link { return &h.Indirect[i].Link })
}

// chainOf returns the step of a link and those of its parents. It ends at a position that
// does not come earlier, so that no value can make it go round.
func chainOf(position, links int, linkAt func(int) *Link) []gcpcanon.Step {
	var chain []gcpcanon.Step
	for limit := links; position >= 0 && position < limit; limit, position = position, linkAt(position).Parent {
		chain = append(chain, linkAt(position).Step)
	}
	return chain
}

// Who lists those who hold a role or a permission on a resource: by a grant there or on an
// ancestor, by an ACL, as members of a group of [WithGroups] or of a set such as
// projectViewer:, or by acting as a service account. It leaves out a grant whose condition
// the resource does not meet. Under gcpcanon.AsOf it marks those that have expired.
//
// The resource is a full name such as //storage.googleapis.com/BUCKET, or gs://BUCKET, or
// gs://BUCKET/OBJECT, or a name such as projects/ID or folders/NUMBER. It fails with
// [gcpcanon.ErrNotFound] if the export lacks it.
//
// A role is matched by its name. A permission is looked for in the export's custom roles
// and in those of role.ByPermissions, and any other role may contain it. It may be
// spelled as in a role or as in a deny policy.
func (e *Export) Who(ctx context.Context, resource, roleOrPermission string, opts ...gcpcanon.Option) (Holders, error) {
	w := worldOf(opts, e)
	r, object, err := e.subjectOf(ctx, w, resource, roleOrPermission)
	if err != nil {
		return Holders{}, err
	}
	network := reach.New(e.estate, w, e.audit)
	found := network.Who(network.Ask(r, object, roleOrPermission))
	if ctx.Err() != nil {
		return Holders{}, context.Cause(ctx)
	}
	holders := Holders{
		Resource: w.Resource(r.Name), Object: object, Of: roleOrPermission, Grants: []Holder{},
		Indirect: indirectHolders(found.Links), Doubts: gapsOf(found.Gaps), Notes: notesOn(opts, e),
	}
	for _, h := range found.Holdings {
		holders.Grants = append(holders.Grants, holderMaker{}.holderOf(h, w.Resource(h.On.Name)))
	}
	return holders, nil
}

func indirectHolders(links []reach.Link) []IndirectHolder {
	var holders []IndirectHolder
	// positions has, for each link, its position among the holders, or -1 for a grant's own member.
	positions := make([]int, len(links))
	for i := range links {
		l := &links[i]
		if l.Previous < 0 {
			positions[i] = -1
			continue
		}
		if holders == nil {
			holders = make([]IndirectHolder, 0, len(links)-i)
		}
		positions[i] = len(holders)
		link := Link{From: l.Principal, Step: l.Step(links[l.Previous].Principal), DependsOn: l.DependsOn, Parent: positions[l.Previous]}
		holders = append(holders, IndirectHolder{Link: link, Grant: l.Source, Verdict: gcpcanon.Yes})
		if l.NeedsMore {
			holders[positions[i]].Verdict = gcpcanon.Depends
		}
	}
	return holders
}

// subjectOf checks a question, and returns the resource that it is about, and the name of
// an object in that or "".
func (e *Export) subjectOf(ctx context.Context, w *world.World, resource, roleOrPermission string) (r *estate.Resource, object string, err error) {
	if err := cmp.Or(refuseUnread(e), context.Cause(ctx)); err != nil {
		return nil, "", err
	}
	// A misspelt question would otherwise be answered with "nobody".
	isPermission := strings.Count(roleOrPermission, ".") >= 2 && !strings.ContainsAny(roleOrPermission, "* ")
	if !estate.IsRole(roleOrPermission) && !isPermission {
		return nil, "", fmt.Errorf("%w: %s is neither a role, such as roles/storage.objectViewer, nor a permission, such as storage.objects.get",
			gcpcanon.ErrInvalid, usertext.Quote(roleOrPermission))
	}
	if e.estate.Find(resource) == nil {
		resource, object = cutObject(resource)
	}
	r, err = e.find(w, resource)
	return r, object, err
}

// objectForms gives, for each way to name an object, what comes before the bucket and what
// comes between the bucket and the object.
var objectForms = [][2]string{
	{"gs://", "/"}, {naming.Storage + "projects/_/buckets/", "/objects/"}, {"projects/_/buckets/", "/objects/"}, {naming.Storage, "/objects/"},
}

// cutObject returns the bucket and the object in a name. It returns any other name as it is.
func cutObject(name string) (resource, object string) {
	i := slices.IndexFunc(objectForms, func(form [2]string) bool { return strings.HasPrefix(name, form[0]) })
	if i < 0 {
		return name, ""
	}
	bucket, object, _ := strings.Cut(name[len(objectForms[i][0]):], objectForms[i][1])
	return "gs://" + bucket, object
}

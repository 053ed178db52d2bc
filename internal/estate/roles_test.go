package estate_test

import (
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

const (
	anaGainsList = "+ user:ana@x.com gains 1 permission through " + custom + ": " + list
	benGainsList = "+ user:ben@x.com gains 1 permission through " + custom + ": " + list
	notKnown     = "it depends on what the role contains, which is not known for both sides and may have changed"
)

// growing is a change in which the custom role gains a permission.
func growing(want lines, both ...part) change {
	return change{both: both, old: parts{defined(custom, get)}, new: parts{defined(custom, get, list)}, opts: options{knownRoles}, want: want}
}

func TestARoleIsFollowedToTheGrantsThatStay(t *testing.T) {
	const onProject, other = custom + " (2) [granted on projects/1]", "organizations/1/roles/other"
	held := grant(project1, custom, ana)
	checkChanges(t, map[string]change{
		"it stays as it is": {both: parts{held, defined(custom, get)}},
		"nobody holds it":   growing(nil, grant(project1, other, ana), planned("p", bucket, other, ana)),
		"it is held":        growing(lines{onProject, anaGainsList}, held, grant(project1, "organizations/1/roles/a", ben), grant(project1, "roles/z", ben)),
		"it is held twice, one below the other": growing(
			lines{custom + " (3) [granted on folders/1 and 1 more]", anaGainsList, benGainsList}, grant(folder1, custom, ana), grant(bucket, custom, ana, ben)),
		"it is held in three places, which are sorted": growing(
			lines{custom + " (4) [granted on folders/2 and 2 more]", benGainsList, anaGainsList}, held, grant(archive, custom, ana), grant(folder2, custom, ben)),
		"it is held in an attached policy": growing(lines{onProject, anaGainsList}, planned("p", project1, custom, ana)),
		"it is held in an access list":     growing(lines{onProject, anaGainsList}, accessList(project1, "{role: "+custom+", userByEmail: ana@x.com}")),
		"it is on an authorized routine": growing(lines{
			onProject, "?+ routine:p/d/r may gain permissions of " + custom + ": it depends on what the role lets an authorized resource do, since its permissions may have changed",
		}, accessList(project1, "{role: "+custom+", routine: {projectId: p, datasetId: d, routineId: r}}")),
		"its holder had the permission":     growing(nil, held, grant(org, "roles/lister", ana)),
		"its holder is denied the new part": growing(nil, held, denyPolicy("guard", org, denying(denyList))),
		"it is held under a hidden condition": growing(lines{
			onProject, "?+ user:ana@x.com may gain permissions of " + custom + ": it depends on a hidden condition; read the policy again with requestedPolicyVersion 3",
		}, grant(project1, custom+"_withcond_1a2b", ana)),
		"its name has an escape in JSON": {
			both: parts{grant(project1, `roles/a"b`, ana)}, old: parts{defined(`roles/a"b`, get)}, new: parts{defined(`roles/a"b`, get, list)},
			want: lines{`roles/a"b (2) [granted on projects/1]`, "+ user:ana@x.com gains 1 permission through `roles/a\"b`: " + list},
		},
		"it is among roles that stay as they are": growing(
			lines{onProject, anaGainsList}, held, defined("organizations/1/roles/a", get), defined(other, get)),
		"it is held beside a deny policy": growing(lines{onProject, anaGainsList}, held, denyPolicy("guard", project1, denying(denyPublish))),
		"it shrinks in two places": {
			both: parts{held, grant(folder2, custom, ana)}, old: parts{defined(custom, get, list)}, new: parts{defined(custom, get)},
			want: lines{custom + " (3) [granted on folders/2 and 1 more]", "- user:ana@x.com loses 1 permission through " + custom + ": " + list},
		},
		"its name has an underscore": {
			both: parts{grant(project1, "roles/a_b", ana)}, old: parts{defined("roles/a_b", get)}, new: parts{defined("roles/a_b", get, list)},
			want: lines{"roles/a_b (2) [granted on projects/1]", "+ user:ana@x.com gains 1 permission through roles/a_b: " + list},
		},
		"it swaps a permission": {
			both: parts{held}, old: parts{definedBy("before", custom, get, remove)}, new: parts{definedBy("after", custom, get, list)},
			want: lines{custom + " (2) [after]", anaGainsList, "- user:ana@x.com loses 1 permission through " + custom + ": " + remove},
		},
		"two roles change": {
			both: parts{grant(folder1, other, ben), held},
			old:  parts{defined(custom, get), defined(other, get, remove)}, new: parts{defined(custom, get, list), defined(other, get)},
			want: lines{onProject, anaGainsList, other + " (3) [granted on folders/1]", "- user:ben@x.com loses 1 permission through " + other + ": " + remove},
		},
		"grants that come and go are judged where they stand": {
			old: parts{defined(custom, get), held}, new: parts{defined(custom, get, list), grant(project1, custom, ben)},
			want: lines{
				"projects/1 (2)", "+ user:ben@x.com gains 2 permissions through " + custom + ": " + get + ", " + list,
				"- user:ana@x.com loses 1 permission through " + custom + ": " + get,
			},
		},
		"a grant that stays beside a new one is judged once": {
			both: parts{planned("p", project1, custom, ana)}, old: parts{defined(custom, get)}, new: parts{defined(custom, get, list), grant(project1, "roles/a", ben)},
			want: lines{"projects/1 (2)", "+ user:ben@x.com gains roles/a", onProject, anaGainsList},
		},
		"the caller's catalogues differ": {
			both: parts{held, partial}, want: lines{onProject, anaGainsList},
			opts: options{role.ByChangedPermissions(role.NewCatalogue(role.New(custom, get)), role.NewCatalogue(role.New(custom, get, list)))},
		},
		"the estate overrules the caller": {
			both: parts{held}, old: parts{defined(custom, get)}, new: parts{defined(custom, get, list)},
			opts: options{role.ByPermissions(role.NewCatalogue(role.New(custom, remove)))}, want: lines{onProject, anaGainsList},
		},
	})
}

func TestARoleThatOneSideLacksIsNotKnownThere(t *testing.T) {
	const head = custom + " (3) [granted on folders/1 and 1 more]"
	may := func(mark, who, verb string) string {
		return mark + " " + who + " may " + verb + " permissions of " + custom + ": " + notKnown
	}
	gains := lines{may("?+", ana, "gain"), may("?+", ben, "gain")}
	either := lines{head, gains[0], gains[1], may("?-", ana, "lose"), may("?-", ben, "lose")}
	held := parts{grant(folder1, custom, ana, ben), grant(bucket, custom, ana)}
	catalogue := role.NewCatalogue(role.New(custom, get))
	checkChanges(t, map[string]change{
		"it appears":                          {both: held, new: parts{defined(custom, get)}, want: either},
		"it appears, and the caller knows it": {both: held, new: parts{defined(custom, get)}, opts: options{role.ByPermissions(catalogue)}, want: either},
		"it appears in a partial estate":      {both: held, new: parts{defined(custom, get), partial}, want: either},
		"it appears, and nobody holds it":     {new: parts{defined(custom, get)}},
		"it is gone, which can only be a loss": {
			both: held, old: parts{definedBy("before", custom, get)}, new: parts{partial}, opts: options{role.ByPermissions(catalogue)},
			want: lines{custom + " (3) [before]", either[3], either[4]},
		},
		"it appears beside another, and the caller knows it": {
			both: append(parts{defined("roles/other", get)}, held...), new: parts{defined(custom, get)}, opts: options{role.ByPermissions(catalogue)}, want: either,
		},
		"only the caller's old catalogue has it": {both: held, opts: options{role.ByChangedPermissions(catalogue, role.NewCatalogue())}, want: either},
		"only the caller's new catalogue has it": {both: held, opts: options{role.ByChangedPermissions(role.NewCatalogue(), catalogue)}, want: either},
	})
}

func TestARoleWhoseHoldersCannotBeFoundIsJudgedByItself(t *testing.T) {
	const byNumber, byID = "projects/1/roles/custom", "projects/app/roles/custom"
	found := func(name string) lines {
		return lines{name + " (0) [after]", "+ every holder gains 1 permission: " + list}
	}
	grown := func(name string, want lines, more ...part) change {
		return change{old: parts{definedBy("before", name, get)}, new: append(more, definedBy("after", name, get, list)), want: want}
	}
	checkChanges(t, map[string]change{
		"the estate is partial":              grown(byID, found(byID), partial),
		"only the old estate is partial":     {old: parts{defined(byID, get), partial}, new: parts{defined(byID, get, list)}},
		"its project is named by number":     grown(byNumber, found(byNumber)),
		"the holders of others are in sight": grown(byID, nil),
	})
}

func TestARoleThatAppearsUnderAProjectNumberMayBeGrantedUnderItsID(t *testing.T) {
	const byNumber, byID = "projects/1/roles/custom", "projects/app/roles/custom"
	doubt := lines{byNumber + " (0) [after]", "?+ the role is named by its project's number, and may be one that is granted under the project's ID"}
	appearing := func(want lines, both ...part) change {
		return change{both: both, new: parts{definedBy("after", byNumber, get)}, want: want}
	}
	may := func(mark, verb string) string {
		return mark + " " + ben + " may " + verb + " permissions of " + byNumber + ": " + notKnown
	}
	held := grant(bucket, byID, ana)
	checkChanges(t, map[string]change{
		"it is granted":                          appearing(doubt, held, grant(bucket, "projects/app/roles/a", ana)),
		"it is granted in a plan":                appearing(doubt, partial, planned("p", bucket, byID, ana)),
		"it is granted under a hidden condition": appearing(doubt, grant(bucket, byID+"_withcond_1", ana)),
		"it is so in an access list":             appearing(doubt, accessList(bucket, "{role: "+byID+"_with_conditionalbinding_1, userByEmail: ana@x.com}")),
		"it is granted under both names": appearing(
			append(doubt, byNumber+" (1) [after]", may("?+", "gain"), may("?-", "lose")), held, grant(bucket, byNumber, ben)),
		"other roles are granted":     appearing(nil, grant(bucket, byID+"2", ana), grant(bucket, custom, ana), grant(bucket, "projects/2/roles/custom", ana)),
		"its grant ends":              {old: parts{held}, new: parts{defined(byNumber, get)}, want: lines{"//storage/data (1)", "- " + ana + " loses " + byID}},
		"it appears under another ID": {both: parts{held}, new: parts{defined("projects/shop/roles/custom", get)}},
		"it is gone":                  {both: parts{held}, old: parts{defined(byNumber, get)}},
	})
}

func TestARoleUnderAProjectIDMayBeGrantedUnderItsNumber(t *testing.T) {
	const byNumber, byID = "projects/1/roles/custom", "projects/app/roles/custom"
	held := parts{grant(bucket, "projects/shop/roles/custom", ana), grant(bucket, byNumber, ana), grant(bucket, "projects/zoo/roles/custom", ana)}
	gained := lines{byID + " (0)", "+ every holder gains 1 permission: " + list}
	grown := func(want lines, numbers map[string]string) change {
		return change{both: held, old: parts{defined(byID, get)}, new: parts{defined(byID, get, list)}, opts: options{gcpcanon.ProjectNumbers(numbers)}, want: want}
	}
	checkChanges(t, map[string]change{
		"its number is not known":   grown(gained, nil),
		"that is its number":        grown(gained, map[string]string{"app": "1"}),
		"that is another project's": grown(nil, map[string]string{"app": "2"}),
		"it appears": {
			both: held, new: parts{defined(byID, get)},
			want: lines{byID + " (0)", "?+ the role is named by its project's ID, and may be one that is granted under the project's number"},
		},
		"it appears under a number that no granted ID has": {
			both: held, new: parts{defined("projects/2/roles/custom", get)}, opts: options{gcpcanon.ProjectNumbers(map[string]string{"shop": "3", "zoo": "4"})},
		},
		"an organization's role is granted before it": {
			both: parts{grant(bucket, custom, ana), grant(bucket, byNumber, ana)}, old: parts{defined(byID, get)}, new: parts{defined(byID, get, list)}, want: gained,
		},
		"its number is one of several": {
			both: parts{grant(bucket, "projects/0/roles/custom", ana), grant(bucket, byNumber, ana), grant(bucket, "projects/2/roles/custom", ana)},
			old:  parts{defined(byID, get)}, new: parts{defined(byID, get, list)},
			opts: options{gcpcanon.ProjectNumbers(map[string]string{"app": "1"})}, want: gained,
		},
		"the grant under its number ends": {
			old: parts{defined(byID, get), grant(bucket, byNumber, ana)}, new: parts{defined(byID, get, list)},
			want: lines{"//storage/data (1)", "- " + ana + " loses " + byNumber},
		},
		"it is an organization's": growing(nil, held...),
	})
}

// A rule with a role lets through the role's permissions, whichever role grants them.
func TestARoleThatGrowsWidensThePerimetersThatNameIt(t *testing.T) {
	doubt := func(user string) lines {
		return lines{custom + " (0)", "?+ a rule of the perimeter " + user + " names the role, and lets through whatever it gains"}
	}
	const roles = "{roles: [organizations/1/roles/a, " + custom + ", roles/z]}"
	const ingress, egress = "{ingressPolicies: [{}, {ingressTo: " + roles + "}, {title: z}]}", "{egressPolicies: [{}, {egressTo: " + roles + "}, {title: z}]}"
	in, inDryRun := guarded("", "in", "status: "+ingress), guarded("", "dry", "useExplicitDryRunSpec: true, spec: "+ingress)
	dryRun := growing(doubt("dry"), inDryRun)
	dryRun.opts = options{gcpcanon.AsIfDryRunEnforced()}
	checkChanges(t, map[string]change{
		"an ingress rule":          growing(doubt("in"), in),
		"an egress rule":           growing(doubt("out"), guarded("", "out", "status: "+egress)),
		"the first of several":     growing(doubt("in"), in, guarded("", "out", "status: "+egress), guarded("", "zoo", "status: "+egress)),
		"a dry run that is judged": dryRun,
		"a dry run that is not":    growing(nil, inDryRun),
		"the role is held too":     growing(append(doubt("in"), custom+" (1) [granted on //storage/data]", anaGainsList), in, grant(bucket, custom, ana)),
		"the role appears":         {both: parts{in}, new: parts{defined(custom, get)}, want: doubt("in")},
		"the role shrinks":         {both: parts{in}, old: parts{defined(custom, get, list)}, new: parts{defined(custom, get)}},
		"the rule is only on the new side": {
			old: parts{defined(custom, get)}, new: parts{in, defined(custom, get, list)}, want: doubt("in"),
		},
		"the role is gone": {both: parts{in}, old: parts{defined(custom, get)}},
	})
}

func TestTheWitnessOfARoleNamesTheFirstResource(t *testing.T) {
	entries := growing(nil, grant(bucket, custom, ana), grant(archive, custom, ana)).compare(t)
	gained := entries[0].Access.Gained()
	testutil.Equal(t, len(gained), 1)
	testutil.Equal(t, gained[0].Request, map[string]string{"member": ana, "role": custom, "permission": list, "resource": archive})
}

func TestTheHoldersOfARoleKeepTheirOrder(t *testing.T) {
	// A short list keeps its order under any sort.
	var members, first, second lines
	for _, name := range strings.Split("abcdefghijklmnop", "") {
		members = append(members, "user:"+name+"@x.com")
		gain := "+ user:" + name + "@x.com gains 1 permission through " + custom + ": " + list
		if name < "i" {
			second = append(second, gain)
		} else {
			first = append(first, gain)
		}
	}
	c := growing(nil, grant(bucket, custom, members[:8]...), grant(archive, custom, members[8:]...))
	testutil.Equal(t, describe(c.compare(t))[1:], append(first, second...))
}

func TestEachDistinctEffectOfARoleIsReported(t *testing.T) {
	const odd, oddRole = "user:a b@x.com", "roles/a b"
	const hidden = "it depends on a hidden condition; read the policy again with requestedPolicyVersion 3"
	const mayGain = "?+ group:team@x.com may gain permissions of " + custom + ": "
	when := func(example string) string {
		return "+ user:ana@x.com gains 1 permission through " + custom + " when " + example + ": " + list
	}
	oddGrant := policy(bucket, `{"bindings":[{"role":"`+oddRole+`","members":["`+odd+`"]}]}`)
	checkChanges(t, map[string]change{
		"two conditions": growing(
			lines{custom + " (1) [granted on //storage/data]", when(`request.host is "a"`), when(`request.path is "/b"`)},
			grantIf(onHost, bucket, custom, ana), grantIf("request.path == '/b'", bucket, custom, ana)),
		"two doubts about one member": growing(
			lines{custom + " (2) [granted on folders/2 and 1 more]", mayGain + hidden, mayGain + "it depends on whether allAuthenticatedUsers covers the member"},
			grant(folder2, custom+"_withcond_1", team), grant(bucket, custom, team), grant(bucket, "roles/lister", "allAuthenticatedUsers")),
		"names that need quotes": {
			both: parts{oddGrant}, old: parts{defined(oddRole, get)},
			want: lines{oddRole + " (1) [granted on //storage/data]", `?- "user:a b@x.com" may lose permissions of "roles/a b": ` + notKnown},
		},
		"the reach is that of the new side": {
			both: parts{grant(project1, custom, ana)}, old: parts{defined(custom, get)}, new: parts{defined(custom, get, list), under(project1, archive)},
			want: lines{custom + " (3) [granted on projects/1]", anaGainsList},
		},
		"a role that is judged by itself is not followed too": {
			both: parts{partial, grant(bucket, "roles/a", ana), grant(bucket, custom, ana)},
			old:  parts{defined("roles/a", remove), defined(custom, get)}, new: parts{defined(custom, get, list)},
			want: lines{
				custom + " (0)", "+ every holder gains 1 permission: " + list,
				"roles/a (1) [granted on //storage/data]", "?- " + ana + " may lose permissions of roles/a: " + notKnown,
			},
		},
	})
}

func TestNoRoleThatOneSideLacksIsTakenFromTheCaller(t *testing.T) {
	c := change{opts: options{knownRoles}}
	for _, name := range (lines{"roles/admin", "roles/lister", "roles/reader"}) {
		c.both = append(c.both, grant(bucket, name, ana))
	}
	c.new = parts{defined("roles/admin", get, list, remove), defined("roles/lister", get, list), defined("roles/reader", get)}
	var relations []gcpcanon.Relation
	for _, entry := range c.compare(t) {
		relations = append(relations, entry.Access.Relation())
	}
	testutil.Equal(t, relations, []gcpcanon.Relation{gcpcanon.Unknown, gcpcanon.Unknown, gcpcanon.Unknown})
}

package tfplan_test

import (
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence/tfplan"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestTheProjectOfAProvider(t *testing.T) {
	const topic = "google_pubsub_topic.one"
	held := destroy("google_pubsub_topic_iam_member.old", granting(object{"project": "shop", "topic": "orders"}))
	added := create("google_pubsub_topic_iam_member.new", granting(object{"project": unknown, "topic": "orders"})).omitting("project").by("variable")
	inShop := object{"project": "shop", "name": "refunds"}
	sibling := create(topic, inShop).omitting("project").by("variable")
	check(t,
		when("a new resource shows it", "same", held, added, sibling),
		when("a new resource shows another", "gain", held, added, create(topic, with(inShop, "project", "other")).omitting("project").by("variable")),
		when("a new resource sets its own", "doubt", held, added, sibling.omitting()),
		when("a new resource has another provider", "doubt", held, added, sibling.by("template")),
		when("an existing resource", "doubt", held, added, keep(topic, inShop).omitting("project").by("variable")),
		when("a replaced resource", "doubt", held, added, replace(topic, inShop, inShop).omitting("project").by("variable")),
		when("new resources disagree", "doubt", held, added, sibling, create(topic+"2", with(inShop, "project", "other")).omitting("project").by("variable")),
		when("a provider with instances", "doubt", held, added.by("each"), sibling.by("each")).under(tfplan.DefaultProject("each", "shop")),
		when("the client's configuration", "same", held, added, keep("data.google_client_config.one", object{"project": "shop"}).by("variable")),
		when("the caller gives it", "same", held, added).under(tfplan.DefaultProject("variable", "shop")),
		when("the caller gives that of another provider", "doubt", held, added).under(tfplan.DefaultProject("", "shop")),
		when("the caller is wrong", "gain", held, added.by("other")).under(tfplan.DefaultProject("other", "shop")),
	)

	plan := testutil.Must(tfplan.Parse(encode(planOf(held, added))))
	verdictUnder := func(opts ...gcpcanon.Option) string {
		return verdictOf(testutil.Must(plan.CompareAccess(t.Context(), opts...)))
	}
	testutil.Equal(t, []string{verdictUnder(tfplan.DefaultProject("variable", "shop")), verdictUnder()}, []string{"same", "doubt"})
}

func TestADefaultProjectThatThePlanContradictsIsNotUsed(t *testing.T) {
	held := destroy("google_pubsub_topic_iam_member.old", granting(object{"project": "shop", "topic": "orders"}))
	added := create("google_pubsub_topic_iam_member.new", granting(object{"project": unknown, "topic": "orders"})).omitting("project").by("variable")
	topicIn := func(project string) resource {
		return keep("google_pubsub_topic."+project, object{"project": project, "name": "refunds"}).omitting("project").by("variable")
	}
	newIn := func(project string) resource {
		return create("google_pubsub_topic."+project, topicIn(project).after).omitting("project").by("variable")
	}
	shop := tfplan.DefaultProject("variable", "shop")
	check(t,
		when("its resources are all elsewhere", "doubt", held, added, topicIn("other")).under(shop).with(unknownAt("project")),
		when("one of them is there", "same", held, added, topicIn("other"), topicIn("shop")).under(shop),
		when("one that names its project is elsewhere", "same", held, added, topicIn("other").omitting()).under(shop),
		when("new resources disagree", "doubt", held, added, newIn("other"), newIn("shop")).under(shop),
	)
	for value, want := range map[string]string{"shop": "same", "sho": "same", "other": "doubt"} {
		plan := with(planOf(held, added), "variables", object{"project": object{"value": value}})
		testutil.Equal(t, verdictOf(judge(t, plan, shop)), want)
	}
}

func TestWhatTheProviderDoes(t *testing.T) {
	const onKey, onDataset = "google_kms_crypto_key_iam_member.one", "google_bigquery_dataset_iam_binding.one"
	key := granting(object{"crypto_key_id": "us/main/ledger"})
	sales := func(members ...any) object { return with(binding(members...), "dataset_id", "sales") }
	audited := func(key string) object {
		return with(policy(), "policy_data", `{"`+key+`":[{"service":"allServices","auditLogConfigs":[{"logType":"DATA_READ"}]}]}`)
	}
	check(t,
		when("a short key on both sides", "same", replace(onKey, key, key)),
		when("a short key under a provider whose project is not known", "same", replace(onKey, key, key).by("variable")),
		when("a short key under two such providers", "gain", keep(onKey, key).by("variable"), create(onKey+"2", key).by("template")),
		when("a short key under two instances of one", "gain", keep(onKey, key).by("each"), create(onKey+"2", key).by("each")),
		when("a dataset's spelling of the public", "gain", update(onDataset, sales(), sales("iamMember:allUsers"))).with(gain("allUsers", "")),
		when("that spelling elsewhere", "gain", update(b1, binding(ana), binding("iamMember:"+ana))),
		when("a dataset's binding is updated", "loss", update(onDataset, sales(ana, ben), sales(ana))).with(overwrites),
		when("a dataset's binding is deleted", "loss", destroy(onDataset, sales(ana))).with(overwrites),
		when("a key that the provider drops", "same", update(p1, audited("auditConfigs"), audited("audit_configs"))).with(lessAudit),
		when("a revocation of a conditional grant", "loss", keep(m1, with(member(ana), "condition", until(2040))), create(revoke, member(ana))).with(competes),
	)
}

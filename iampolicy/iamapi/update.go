package iamapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/apiconv"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/retry"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// A Store reads and writes the policy of one resource. Implement it for any
// resource that [Client.Store] does not cover. A refusal must wrap the
// *googleapi.Error, so that [Update] can tell a conflict.
type Store interface {
	// Get must ask for policy version 3.
	Get(ctx context.Context) (iampolicy.Policy, error)
	// Set writes the policy, which has version 3 and the etag that Get gave, and
	// returns what is stored. It passes updateMask on if the API takes one.
	Set(ctx context.Context, policy iampolicy.Policy, updateMask string) (iampolicy.Policy, error)
}

// Update reads the policy, applies edit, and writes the result under the etag.
// After a conflict or a lost reply it starts again from a fresh read, so edit
// may run several times and must be idempotent. Nothing is written if nothing
// changed, and audit configs only if they did: an edit that returns a policy
// without them removes them.
//
// An error from edit, and a permission or validation error, is returned at
// once. Running out of attempts gives a [*gcpcanon.RetryError].
func Update(ctx context.Context, store Store, backoff gcpcanon.Backoff, edit func(iampolicy.Policy) (iampolicy.Policy, error)) (gcpcanon.WriteResult[iampolicy.Policy], error) {
	return retry.Update(ctx, backoff, retry.Cycle[iampolicy.Policy]{
		Read:    store.Get,
		IsStale: namesDeletedAccount,
		Plan: func(live iampolicy.Policy) (*retry.Write[iampolicy.Policy], error) {
			edited, err := edit(live)
			if err != nil {
				return nil, err
			}
			desired, mask, err := plan(live, edited)
			if err != nil || mask == "" {
				return nil, err
			}
			return &retry.Write[iampolicy.Policy]{Diff: live.Diff(desired), Send: func(ctx context.Context) (*iampolicy.Policy, error) {
				stored, err := store.Set(ctx, desired, mask)
				return &stored, err
			}}, nil
		},
	})
}

// plan returns the policy to send and its mask, or no mask if nothing changed.
// The fields beside bindings and audit configs are live's unless edited has them.
func plan(live, edited iampolicy.Policy) (desired iampolicy.Policy, mask string, err error) {
	root, liveErr := treeOf(live)
	changes, editedErr := treeOf(edited.WithEtag(live.Etag()).WithVersion(3))
	if err := cmp.Or(liveErr, editedErr); err != nil {
		return desired, "", err
	}
	root.Delete("bindings")
	root.Delete("auditConfigs")
	for _, field := range changes.Kids {
		root.Set(field.Key, field)
	}
	if desired, err = iampolicy.Parse(root.JSON()); err != nil || live.Equal(desired) {
		return desired, "", err
	}
	if live.Etag() == "" {
		return desired, "", fmt.Errorf("%w: the policy was read without an etag, so a write could erase someone else's", gcpcanon.ErrInvalid)
	}
	before, beforeErr := apiconv.Tree(live.Canonical())
	after, afterErr := apiconv.Tree(desired.Canonical())
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return desired, "", err
	}
	fields := []string{"bindings", "etag"}
	for _, field := range slices.Concat(before.Kids, after.Kids) {
		if slices.Contains(fields, field.Key) || doc.Same(before.Get(field.Key), after.Get(field.Key)) {
			continue
		}
		if !doc.IsName(field.Key) {
			return desired, "", schema.Unmaskable(field.Key)
		}
		fields = append(fields, field.Key)
	}
	return desired, strings.Join(fields, ","), nil
}

func treeOf(policy iampolicy.Policy) (*doc.Node, error) {
	wire, err := policy.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return apiconv.Tree(wire)
}

// namesDeletedAccount recognises the refusal for a service account that was
// deleted between the read and the write. The same words about an account that
// the edit added are a validation error.
func namesDeletedAccount(err error, live iampolicy.Policy) bool {
	if retry.Code(err) != http.StatusBadRequest || !strings.Contains(err.Error(), "Service account") || !strings.Contains(err.Error(), "does not exist") {
		return false
	}
	return slices.ContainsFunc(live.Grants(), func(grant iampolicy.Grant) bool {
		member := grant.Member
		return member.Type() == iampolicy.TypeServiceAccount && !member.IsDeleted() && strings.Contains(err.Error(), " "+member.ID()+" ")
	})
}

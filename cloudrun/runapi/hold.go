package runapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/googleapis/gax-go/v2"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/retry"
)

const (
	defaultSettle   = 15 * time.Second
	confirmingReads = 3
)

// errSlipped means that a policy was written and then did not hold.
var errSlipped = fmt.Errorf("%w", gcpcanon.ErrUnconfirmed)

// A HeldPolicy is a policy that was seen to hold on one service.
type HeldPolicy struct {
	gcpcanon.WriteResult[iampolicy.Policy]
	// UID is that of the service. If it changes, the policy is gone.
	UID string
}

// HoldPolicy makes the IAM policy of the service
// projects/P/locations/L/services/S hold. A policy goes with its service, so
// one written around a replacement can vanish although the write succeeded.
//
// It applies edit as iamapi.Update does, reads the policy back three times over
// [Client.Settle], and confirms that edit finds nothing more to do and that the
// uid has not changed. If either fails it starts again, on the service that
// exists then. If it cannot confirm the policy, the error is
// [gcpcanon.ErrUnconfirmed]. A loss after Settle is out of its sight.
func (c *Client) HoldPolicy(ctx context.Context, service string, edit func(iampolicy.Policy) (iampolicy.Policy, error)) (HeldPolicy, error) {
	var held HeldPolicy
	err := retry.Do(ctx, c.Backoff, func() (again bool, err error) {
		err = c.hold(ctx, service, edit, &held)
		return errors.Is(err, errSlipped), err
	})
	if err != nil {
		return HeldPolicy{}, err
	}
	return held, nil
}

func (c *Client) hold(ctx context.Context, service string, edit func(iampolicy.Policy) (iampolicy.Policy, error), held *HeldPolicy) error {
	iam := c.iam
	iam.Backoff = c.Backoff
	before, err := c.GetService(ctx, service)
	if err != nil {
		return err
	}
	result, err := iam.Update(ctx, service, edit)
	if err != nil {
		return err
	}
	if held.Writes += result.Writes; result.Written {
		held.Diff, held.Written = result.Diff, true
	}
	unconfirmed := func(err error) error { return fmt.Errorf("%w: %w", gcpcanon.ErrUnconfirmed, err) }
	for range confirmingReads {
		if err := gax.Sleep(ctx, cmp.Or(c.Settle, defaultSettle)/confirmingReads); err != nil {
			return unconfirmed(err)
		}
		if held.Stored, err = iam.Get(ctx, service); err != nil {
			return unconfirmed(err)
		}
		wanted, err := edit(held.Stored)
		if err != nil {
			return unconfirmed(err)
		}
		if missing := held.Stored.Diff(wanted); len(missing) > 0 {
			return fmt.Errorf("%w: the policy read back needs %s", errSlipped, missing[0])
		}
	}
	// The uid is read last: a replacement at any earlier point shows in it.
	after, err := c.GetService(ctx, service)
	if err != nil {
		return unconfirmed(err)
	}
	if identity := before.CompareIdentity(after); identity != cloudrun.IdentitySame {
		return fmt.Errorf("%w: the service's identity is %s", errSlipped, identity)
	}
	held.UID = after.UID()
	return nil
}

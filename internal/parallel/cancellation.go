package parallel

import (
	"context"
	"sync/atomic"
)

// A Cancellation tells the goroutines of a job to stop, and records the cause. The zero
// value is canceled only by Fail.
type Cancellation struct {
	ctx   context.Context
	done  <-chan struct{}
	cause atomic.Pointer[error]
}

// Watch makes c canceled once ctx is done.
func (c *Cancellation) Watch(ctx context.Context) { c.ctx, c.done = ctx, ctx.Done() }

// Fail cancels the job with the cause err, unless it already has a cause.
func (c *Cancellation) Fail(err error) { c.cause.CompareAndSwap(nil, &err) }

// IsCanceled reports whether the goroutines should stop. Once true, it stays true.
func (c *Cancellation) IsCanceled() bool {
	if c.done != nil {
		select {
		case <-c.done:
			c.Fail(c.ctx.Err())
		default:
		}
	}
	return c.cause.Load() != nil
}

// PollInterval is the number of iterations between polls in a loop whose iterations take
// nanoseconds.
const PollInterval = 1 << 14

// IsCanceledAt is IsCanceled on every PollInterval-th iteration of a loop, and false on the
// others.
func (c *Cancellation) IsCanceledAt(iteration int) bool {
	return iteration&(PollInterval-1) == PollInterval-1 && c.IsCanceled()
}

// Err returns the cause recorded by Fail or IsCanceled, or nil if there is none.
func (c *Cancellation) Err() error {
	if err := c.cause.Load(); err != nil {
		return *err
	}
	return nil
}

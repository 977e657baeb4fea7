package budget

import (
	"context"
	"errors"
	"time"
)

// RunInterruptibly calls function in another goroutine and returns its results. A panic
// in function is raised again in the calling goroutine.
//
// If ctx ends first, RunInterruptibly waits for at most gracePeriod and returns the
// context's error. If function was called, discard is then called when it has returned.
func RunInterruptibly[T any](ctx context.Context, gracePeriod time.Duration, function func() (T, error), discard func()) (result T, err error) {
	if ctx.Done() == nil {
		return function()
	}
	type outcome struct {
		result     T
		err        error
		panicValue any
	}
	outcomes, exited := make(chan outcome), make(chan struct{})
	go func() {
		defer close(exited)
		if ctx.Err() != nil {
			return
		}
		o := outcome{err: errors.New("a Read method called runtime.Goexit")}
		defer func() {
			o.panicValue = recover()
			select {
			case outcomes <- o:
			case <-ctx.Done():
				discard()
			}
		}()
		o.result, o.err = function()
	}()
	select {
	case o := <-outcomes:
		if o.panicValue != nil {
			panic(o.panicValue)
		}
		return o.result, o.err
	case <-ctx.Done():
	}
	select {
	case <-exited:
	case <-time.After(gracePeriod):
	}
	return result, ctx.Err()
}

// Package budget bounds the memory and the time of one load.
//
// Memory is reserved through an [Allocator] before it is allocated. A reservation that
// exceeds the limit, or that follows cancellation, aborts the load with a panic that
// [Budget.Run] converts to an error. Parsers' inner loops therefore need no error result
// for each appended value. Only the goroutine that calls Run may use a Budget.
package budget

import (
	"context"
	"errors"
	"fmt"
	"math"
)

// ErrExceeded is wrapped by every error that reports an exhausted budget.
var ErrExceeded = errors.New("over the memory budget")

const (
	// DefaultBase is the default limit before any input is read, in bytes.
	DefaultBase = 512 << 20
	// The default limit grows with each input byte by what the densest common files
	// require: PLY triangle strips, and JPEG photographs at about one bit per pixel.
	limitPerByte      = 32
	limitPerImageByte = 128
	// maxLimit keeps a 32-bit process within its address space.
	maxLimit = math.MaxInt / 4 * 3
	// poolIncrement is the smallest request to a Pool, in bytes.
	poolIncrement = 256 << 10
)

// A Pool is memory that concurrent loads share.
type Pool interface {
	// Acquire blocks until the bytes are available or ctx ends.
	Acquire(ctx context.Context, bytes int64) error
	// Release ends the load's use of acquired memory. It returns freedBytes to the pool,
	// and leaves retainedBytes with the owner of the loaded model.
	Release(freedBytes, retainedBytes int64)
}

// A Budget counts the memory and the work of one load.
type Budget struct {
	ctx        context.Context
	fixedLimit int64 // zero selects the default limit
	pool       Pool  // may be nil

	// Reclaim, if not nil, is called before the limit rejects a request. It releases the memory
	// of work in progress, so that concurrency changes no result.
	Reclaim func()

	inputBytes     int64 // that have been read
	inputCredit    int64 // added to the default limit by the input that has been read
	expectedCredit int64 // the same, for input that is known to exist
	nonImageBytes  int64 // input bytes that have been credited at limitPerByte
	reservedBytes  int64 // by all allocators
	pooledBytes    int64 // acquired from pool; at least reservedBytes
	workSteps      int64 // the sum of the arguments of ChargeWork
}

// New returns a budget of limit bytes. Zero selects the default limit, which grows
// with the input. pool may be nil.
func New(ctx context.Context, limit int64, pool Pool) *Budget {
	return &Budget{ctx: ctx, fixedLimit: limit, pool: pool}
}

// An abort is the panic value that ends a call of Run.
type abort struct{ err error }

// Run calls function, and returns its error or the error that aborted it. Calls may be
// nested, so that exceeding the budget fails one step and not the whole load.
func (b *Budget) Run(function func() error) (err error) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case abort:
			err = value.err
		default:
			panic(value)
		}
	}()
	b.CheckContext()
	err = function()
	b.CheckContext() // Cancellation takes precedence over the read errors that it causes.
	return err
}

// Finish returns all memory to the pool except retainedBytes, the size of the result.
func (b *Budget) Finish(retainedBytes int64) {
	if b.pool != nil {
		b.pool.Release(b.pooledBytes-retainedBytes, retainedBytes)
	}
}

// Context returns the context of the load.
func (b *Budget) Context() context.Context { return b.ctx }

// CheckContext aborts the load if its context has ended.
func (b *Budget) CheckContext() {
	if err := b.ctx.Err(); err != nil {
		panic(abort{err})
	}
}

// CheckContextAt calls CheckContext once in every 4,096 values of a loop's index.
func (b *Budget) CheckContextAt(index int) {
	if index&4095 == 0 {
		b.CheckContext()
	}
}

// Limit returns the current limit in bytes.
func (b *Budget) Limit() int64 {
	if b.fixedLimit > 0 {
		return min(b.fixedLimit, maxLimit)
	}
	return min(DefaultBase+max(b.inputCredit, b.expectedCredit), maxLimit)
}

// AvailableBytes returns the number of bytes that can be reserved without a call of Reclaim.
func (b *Budget) AvailableBytes() int64 { return b.Limit() - b.reservedBytes }

// InputBytes returns the number of bytes that have been read from the model's files.
func (b *Budget) InputBytes() int64 { return b.inputBytes }

// ExpectInput raises the default limit for input bytes that are about to be read.
func (b *Budget) ExpectInput(bytes int64) { b.expectedCredit = limitPerByte * bytes }

// CreditImage raises the default limit for input bytes that contain an embedded image.
// It credits no more bytes than were read, however the file compresses or repeats them.
func (b *Budget) CreditImage(bytes int64) {
	bytes = min(bytes, b.nonImageBytes)
	b.nonImageBytes -= bytes
	b.inputCredit += (limitPerImageByte - limitPerByte) * bytes
}

// Check returns an error that wraps ErrExceeded if bytes more would exceed the limit.
func (b *Budget) Check(bytes int64) error {
	if bytes > b.AvailableBytes() && b.Reclaim != nil {
		b.Reclaim()
	}
	if bytes <= b.AvailableBytes() {
		return nil
	}
	return fmt.Errorf("%w: %s is in use and %s more is required, but the limit (Loader.Budget) is %s",
		ErrExceeded, formatBytes(b.reservedBytes), formatBytes(bytes), formatBytes(b.Limit()))
}

// formatBytes formats a size with a unit in which it does not round to zero.
func formatBytes(bytes int64) string {
	switch {
	case bytes < 1<<10:
		return fmt.Sprintf("%d B", bytes)
	case bytes < 1<<20:
		return fmt.Sprintf("%.1f KiB", float64(bytes)/(1<<10))
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}

// ChargeWork counts steps that retain no memory, and that a small file could request
// repeatedly. It aborts the load when their sum exceeds one for every 4 bytes of the limit.
func (b *Budget) ChargeWork(steps int64) {
	b.CheckContext()
	b.workSteps += steps
	if maxSteps := max(b.Limit(), DefaultBase) / 4; b.workSteps > maxSteps {
		panic(abort{fmt.Errorf("%w: the file uses the same data too many times: it requires more than %d steps", ErrExceeded, maxSteps)})
	}
}

func (b *Budget) reserve(bytes int64) {
	b.CheckContext()
	if err := b.Check(bytes); err != nil {
		panic(abort{err})
	}
	if missingBytes := b.reservedBytes + bytes - b.pooledBytes; missingBytes > 0 && b.pool != nil {
		missingBytes = max(missingBytes, poolIncrement)
		if err := b.pool.Acquire(b.ctx, missingBytes); err != nil {
			panic(abort{err})
		}
		b.pooledBytes += missingBytes
	}
	b.reservedBytes += bytes
}

func (b *Budget) release(bytes int64) {
	b.reservedBytes -= bytes
	if surplusBytes := b.pooledBytes - b.reservedBytes; surplusBytes > 2*poolIncrement {
		b.pool.Release(surplusBytes, 0)
		b.pooledBytes = b.reservedBytes
	}
}

package model

import (
	"cmp"
	"context"
	"sync"

	"github.com/raster/raster/model/internal/budget"
)

// A Pool bounds the memory of jobs that run concurrently, such as loading a model and
// drawing it, by making them wait for each other. Each job holds a [Share]. A
// Pool never denies memory, so it changes no result: that is the job of
// [Loader.Budget].
//
// When the pool is full, one job at a time may exceed Size, so that jobs
// which each hold a part of the pool cannot all wait forever. Together the jobs
// therefore hold at most Size, plus what the largest one needs.
//
// The zero value is ready to use. A Pool must not be copied once it is in use.
type Pool struct {
	// Size is in bytes. Zero means 512 MiB.
	Size int64

	mu            sync.Mutex
	usedBytes     int64
	overcommitted *Share    // the share that may exceed Size, if any
	waiting       []*waiter // in order of arrival
}

// A waiter is a queued request for memory.
type waiter struct {
	share     *Share
	bytes     int64
	isForLoad bool
	granted   chan struct{} // closed once the share holds the bytes
}

// A Share is the memory that one job holds of a [Pool]. A job that needs several
// models at the same time loads them all with the same Share. While it holds a Share, a
// job must not wait for another job of the same pool.
//
// A nil *Share belongs to no pool, and never waits.
type Share struct {
	pool *Pool
	// The fields below are guarded by the pool's lock.
	heldBytes int64
	// loadingBytes is the part of heldBytes that unfinished loads hold. They release it
	// themselves, since a cancelled load may briefly outlast its call.
	loadingBytes int64
}

// Share returns an empty share of the pool. Call its Release when the job is
// done, whether or not it succeeded.
func (p *Pool) Share() *Share { return &Share{pool: p} }

// Take adds the job's own memory to the share, such as that of an image which it is about
// to allocate. It waits until the bytes are available, and fails only if ctx ends first.
func (s *Share) Take(ctx context.Context, bytes int64) error {
	return s.waitForGrant(ctx, waiter{bytes: bytes})
}

// waitForGrant queues a request, and returns when it is granted or ctx ends.
func (s *Share) waitForGrant(ctx context.Context, request waiter) error {
	if err := ctx.Err(); err != nil || s == nil || request.bytes <= 0 {
		return err
	}
	p, w := s.pool, &request
	w.share, w.granted = s, make(chan struct{})
	p.applyChange(func() { p.waiting = append(p.waiting, w) })
	select {
	case <-w.granted:
		return nil
	case <-ctx.Done():
	}
	var err error
	p.applyChange(func() {
		select {
		case <-w.granted:
		default:
			w.bytes, err = 0, ctx.Err() // An empty request leaves the queue.
		}
	})
	return err
}

// Release returns all of the share to the pool: the bytes from Take, and the models that
// were loaded with it. The share may then be used again.
func (s *Share) Release() {
	if s == nil {
		return
	}
	s.pool.applyChange(func() { s.returnToPool(s.heldBytes - s.loadingBytes) })
}

// A loadShare is a Share as a budget.Pool.
type loadShare Share

func (s *loadShare) Acquire(ctx context.Context, bytes int64) error {
	return (*Share)(s).waitForGrant(ctx, waiter{bytes: bytes, isForLoad: true})
}

func (s *loadShare) Release(freedBytes, retainedBytes int64) {
	s.pool.applyChange(func() {
		s.loadingBytes -= freedBytes + retainedBytes
		(*Share)(s).returnToPool(freedBytes)
	})
}

// returnToPool releases some of the share. The pool must be locked.
func (s *Share) returnToPool(bytes int64) {
	s.heldBytes -= bytes
	s.pool.usedBytes -= bytes
}

// applyChange applies a change under the lock, and then grants the requests that fit.
func (p *Pool) applyChange(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	size := cmp.Or(p.Size, budget.DefaultBase)
	if p.overcommitted != nil && (p.usedBytes <= size || p.overcommitted.heldBytes == 0) {
		p.overcommitted = nil
	}
	pending := p.waiting[:0]
	for _, w := range p.waiting {
		fits := w.bytes == 0 || w.bytes <= size-p.usedBytes
		if !fits && p.overcommitted == nil {
			p.overcommitted = w.share
		}
		if !fits && p.overcommitted != w.share {
			pending = append(pending, w)
			continue
		}
		w.share.heldBytes += w.bytes
		p.usedBytes += w.bytes
		if w.isForLoad {
			w.share.loadingBytes += w.bytes
		}
		close(w.granted)
	}
	clear(p.waiting[len(pending):])
	p.waiting = pending
}

// Package parallel distributes tasks among goroutines, and cancels them.
//
// Invariants: the calling goroutine always participates, and never waits for a goroutine
// that has not started, so on a busy machine it may run every task itself. No goroutine
// accesses a job after the call that ran it has returned. A panic in any goroutine is
// propagated to the caller.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// A Job is work that any number of goroutines can execute concurrently.
type Job interface {
	// Work returns when no unclaimed task remains. Each goroutine has a distinct index, and
	// the caller's is 0.
	Work(goroutine int)
}

// RunJob runs job on up to n goroutines, including the caller, and returns when it is
// complete. If any of them panics, RunJob panics with the same value.
func RunJob(n int, job Job) { Handoff{}.Run(n, job) }

// A Handoff passes workers from a completed job to the next. They spin briefly instead of
// exiting, because waking a goroutine can take as long as a small job. The zero value has no
// workers.
type Handoff struct{ previous *workerGroup }

// RunWithHandoff is [RunJob] for a job that another follows immediately. The caller must
// call Run on the result.
func RunWithHandoff(n int, job Job) Handoff { return Handoff{}.dispatchJob(n, job, true) }

// Run is [RunJob], but also offers job to the spinning workers of r.
func (r Handoff) Run(n int, job Job) { r.dispatchJob(n, job, false) }

func (r Handoff) dispatchJob(n int, job Job, hasSuccessor bool) Handoff {
	if n < 2 {
		r.handOff(&noJob)
		job.Work(0)
		return Handoff{}
	}
	h := &workerGroup{job: job, maxCount: n - 1, hasSuccessor: hasSuccessor}
	h.idle.L = &h.mu
	r.handOff(h)
	// The scheduler reserves the most recently started goroutine for the caller's processor
	// (runnext), which is about to be busy. So start n goroutines for n-1 workers.
	runWorker := h.runWorker
	for range n {
		go runWorker()
	}
	defer h.finish()
	job.Work(0)
	return Handoff{h}
}

func (r Handoff) handOff(next *workerGroup) {
	if r.previous != nil {
		r.previous.next.Store(next)
	}
}

// noJob is handed off to make spinning workers exit.
var noJob workerGroup

// A workerGroup tracks the goroutines that run a job in addition to the caller.
type workerGroup struct {
	mu                    sync.Mutex
	job                   Job // nil once the caller has finished
	maxCount, joinedCount int
	hasSuccessor          bool // whether next will be set
	next                  atomic.Pointer[workerGroup]
	activeCount           atomic.Int32
	idle                  sync.Cond // signaled when activeCount decreases
	panicValue            any       // the first recovered panic value
}

func (h *workerGroup) runWorker() {
	// Spinning costs CPU time, so only these workers spin. The next job starts new
	// goroutines for the others.
	const maxSpinningWorkers = 2
	if index := h.join(); index == 0 || index > maxSpinningWorkers || !h.hasSuccessor {
		return
	}
	for range spinLimit {
		if next := h.next.Load(); next != nil {
			next.join()
			return
		}
	}
}

// join runs the job if it needs another worker, and returns this goroutine's index in it.
// Otherwise it returns 0.
func (h *workerGroup) join() (index int) {
	h.mu.Lock()
	if h.job == nil || h.joinedCount == h.maxCount {
		h.mu.Unlock()
		return 0
	}
	h.joinedCount++
	job := h.job
	index = h.joinedCount
	h.activeCount.Add(1)
	h.mu.Unlock()

	defer func() {
		p := recover()
		h.mu.Lock()
		if h.panicValue == nil {
			h.panicValue = p
		}
		h.activeCount.Add(-1)
		h.idle.Signal()
		h.mu.Unlock()
	}()
	job.Work(index)
	return index
}

// spinLimit is the maximum number of iterations of a spin wait, which take up to about 100
// µs. It is a count and not a duration because the clock may be frozen, as it is under
// testing/synctest.
const spinLimit = 1 << 18

// finish waits for the workers that have joined, and prevents others from joining. It spins
// before it blocks: a blocked caller wakes late if it is locked to its thread, as in a GUI,
// and otherwise may resume on a core with a cold cache.
func (h *workerGroup) finish() {
	for i := 0; i < spinLimit && h.activeCount.Load() > 0; i++ {
	}
	h.mu.Lock()
	h.job = nil
	for h.activeCount.Load() > 0 {
		h.idle.Wait()
	}
	h.mu.Unlock()
	if h.panicValue != nil {
		panic(h.panicValue)
	}
}

// ForEachTask calls do for each task in [0, taskCount), in parallel on as many goroutines as
// get at least minTasksPerWorker tasks each.
func ForEachTask(taskCount, minTasksPerWorker int, do func(task int)) {
	n := min(taskCount/minTasksPerWorker, runtime.GOMAXPROCS(0))
	if n < 2 {
		for task := range taskCount {
			do(task)
		}
		return
	}
	l := &taskLoop{do: do}
	l.queue.Reset(taskCount, n)
	RunJob(n, l)
}

type taskLoop struct {
	queue Queue
	do    func(task int)
}

func (l *taskLoop) Work(goroutine int) {
	for task := range l.queue.Tasks(goroutine) {
		l.do(task)
	}
}

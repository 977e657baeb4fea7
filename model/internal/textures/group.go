package textures

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
)

// The queue lets a slow job start before earlier ones, so that it does not run alone at the end.
// It is bounded, because a queued job has its file in memory and has reserved its peak.
const (
	maxQueueLength = 16
	maxQueuedBytes = 64 << 20
)

// A task is a function for a jobGroup.
type task struct {
	run func()
	// complete is called after run, in the goroutine that uses the group.
	complete func()
	// cost is an estimate of the time of run, and bytes is the memory that it has reserved.
	cost, bytes int64
}

// A jobGroup runs up to GOMAXPROCS tasks concurrently, and starts the most costly queued task
// first. Only one goroutine calls its methods.
type jobGroup struct {
	maxWorkerCount int
	completions    chan task
	// These cover the tasks whose complete function has not been called.
	taskCount int
	taskBytes int64

	mutex       sync.Mutex
	queue       []task // in order of increasing cost
	workerCount int
}

func newJobGroup() *jobGroup {
	maxWorkerCount := runtime.GOMAXPROCS(0)
	return &jobGroup{maxWorkerCount: maxWorkerCount, completions: make(chan task, maxWorkerCount+maxQueueLength)}
}

// start queues a task. A later wait calls t.complete, or repeats the panic of t.run.
func (g *jobGroup) start(t task) {
	g.taskCount, g.taskBytes = g.taskCount+1, g.taskBytes+t.bytes
	g.mutex.Lock()
	defer g.mutex.Unlock()
	index, _ := slices.BinarySearchFunc(g.queue, t.cost, func(t task, cost int64) int { return cmp.Compare(t.cost, cost) })
	g.queue = slices.Insert(g.queue, index, t)
	if g.workerCount < g.maxWorkerCount {
		g.workerCount++
		go g.runWorker()
	}
}

func (g *jobGroup) runWorker() {
	for t, ok := g.dequeueTask(); ok; t, ok = g.dequeueTask() {
		g.runTask(t)
	}
}

// dequeueTask removes the most costly task from the queue. If there is none, the worker must exit.
func (g *jobGroup) dequeueTask() (t task, ok bool) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	last := len(g.queue) - 1
	if last < 0 {
		g.workerCount--
		return task{}, false
	}
	t = g.queue[last]
	g.queue = slices.Delete(g.queue, last, last+1)
	return t, true
}

func (g *jobGroup) runTask(t task) {
	defer func() {
		if value := recover(); value != nil {
			t.complete = func() { panic(value) }
		}
		g.completions <- t
	}()
	t.run()
}

// waitForCapacity returns when another task may be started.
func (g *jobGroup) waitForCapacity() {
	for g.taskCount == cap(g.completions) || g.taskCount >= g.maxWorkerCount && g.taskBytes > maxQueuedBytes {
		g.completeTask()
	}
}

// waitForAll returns when all tasks are complete.
func (g *jobGroup) waitForAll() {
	for g.taskCount > 0 {
		g.completeTask()
	}
}

func (g *jobGroup) completeTask() {
	t := <-g.completions
	g.taskCount, g.taskBytes = g.taskCount-1, g.taskBytes-t.bytes
	t.complete()
}

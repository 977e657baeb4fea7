package parallel

import (
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestForEachTaskRunsEachTaskOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	for _, tasks := range []int{0, 1, 7, 1000} {
		runCounts := make([]int, tasks)
		ForEachTask(tasks, 1, func(task int) { runCounts[task]++ })
		if !slices.Equal(runCounts, slices.Repeat([]int{1}, tasks)) {
			t.Errorf("%d tasks: run counts = %v, expected all 1", tasks, runCounts)
		}
	}
}

type jobFunc func(goroutine int)

func (f jobFunc) Work(goroutine int) { f(goroutine) }

func TestWorkerPanicPropagatesToCaller(t *testing.T) {
	defer func() {
		if p := recover(); p != "worker failed" {
			t.Errorf("recovered %v, expected %q", p, "worker failed")
		}
	}()
	started := make(chan bool)
	RunJob(2, jobFunc(func(goroutine int) {
		if goroutine == 0 {
			<-started
			return
		}
		close(started)
		panic("worker failed")
	}))
}

// With GOMAXPROCS=1, no worker starts before the caller has finished.
func TestWorkersDoNotRunAfterReturn(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int32
		RunJob(4, jobFunc(func(int) { calls.Add(1) }))
		atReturn := calls.Load()
		synctest.Wait()
		if calls.Load() != atReturn {
			t.Errorf("%d workers ran after RunJob returned, expected 0", calls.Load()-atReturn)
		}
	})
}

// For any worker counts of two consecutive jobs, each job's tasks are complete when it
// returns, and no two goroutines share an index.
func TestHandoffIsolatesConsecutiveJobs(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	for iteration := range 300 {
		var handoff Handoff
		for phase, n := range []int{1 + iteration%6, 1 + iteration/6%6} {
			var queue Queue
			queue.Reset(50, n)
			runCounts, indexUses := make([]int, 50), make([]int, n)
			job := jobFunc(func(goroutine int) {
				indexUses[goroutine]++
				for task := range queue.Tasks(goroutine) {
					runCounts[task]++
					runtime.Gosched()
				}
			})
			if phase == 0 {
				handoff = RunWithHandoff(n, job)
			} else {
				handoff.Run(n, job)
			}
			if slices.Min(runCounts) != 1 || slices.Max(runCounts) != 1 || slices.Max(indexUses) != 1 {
				t.Fatalf("iteration %d, phase %d: task run counts = %v and goroutine index uses = %v, expected 1 and at most 1", iteration, phase, runCounts, indexUses)
			}
		}
	}
}

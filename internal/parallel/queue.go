package parallel

import (
	"iter"
	"sync/atomic"
)

// A Queue distributes task indices by work stealing. Each goroutine starts on its own range,
// and then steals from the other ranges. A region of an image therefore tends to stay in one
// core's cache, from clearing to drawing and across frames. With a single range, each
// goroutine receives its tasks in ascending order.
type Queue struct{ ranges []taskRange }

type taskRange struct {
	next atomic.Int64
	end  int64
	_    [112]byte // pads each range to two cache lines, to avoid false sharing
}

// Reset fills the queue with the tasks [0, taskCount), divided into rangeCount ranges.
func (q *Queue) Reset(taskCount, rangeCount int) {
	if rangeCount > cap(q.ranges) {
		q.ranges = make([]taskRange, rangeCount)
	}
	q.ranges = q.ranges[:rangeCount]
	for i := range q.ranges {
		s := &q.ranges[i]
		s.next.Store(int64(taskCount) * int64(i) / int64(rangeCount))
		s.end = int64(taskCount) * int64(i+1) / int64(rangeCount)
	}
}

// Tasks claims and yields tasks for the goroutine with the given index, until none remain.
func (q *Queue) Tasks(goroutine int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range q.ranges {
			s := &q.ranges[(goroutine+i)%len(q.ranges)]
			for task := s.next.Add(1) - 1; task < s.end; task = s.next.Add(1) - 1 {
				if !yield(int(task)) {
					return
				}
			}
		}
	}
}

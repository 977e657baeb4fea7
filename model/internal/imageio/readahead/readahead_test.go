package readahead

import (
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
)

func TestStepsAreOrderedAndSlotsAreExclusive(t *testing.T) {
	const stepCount, failingStep = 20, 11
	errProduce, errConsume := errors.New("produce failed"), errors.New("consume failed")
	for _, slotCount := range []int{1, 4} {
		for expectedErr, expectedCount := range map[error]int{nil: stepCount, errProduce: failingStep, errConsume: failingStep + 1} {
			synctest.Test(t, func(t *testing.T) { // It fails if a goroutine remains blocked.
				slots, consumedCount := make([]int, slotCount), 0
				failAt := func(step int, err error) error {
					if step == failingStep && errors.Is(err, expectedErr) {
						return err
					}
					return nil
				}
				err := RunStages(stepCount, slotCount, func(step int) error {
					slots[step%slotCount] = step
					return failAt(step, errProduce)
				}, func(step int) error {
					synctest.Wait() // The producer is now as far ahead as it can be.
					if actual := slots[step%slotCount]; actual != consumedCount {
						return fmt.Errorf("expected step %d in the slot, actual %d", consumedCount, actual)
					}
					consumedCount++
					return failAt(step, errConsume)
				})
				if !errors.Is(err, expectedErr) || consumedCount != expectedCount {
					t.Errorf("%d slots: expected %d steps and error %v, actual %d and %v", slotCount, expectedCount, expectedErr, consumedCount, err)
				}
			})
		}
	}
}

func TestPanicReachesCaller(t *testing.T) {
	defer func() {
		if actual := recover(); actual != "value" {
			t.Errorf("expected the producer's panic, actual %v", actual)
		}
	}()
	_ = RunStages(1, 4, func(int) error { panic("value") }, func(int) error { return nil })
}

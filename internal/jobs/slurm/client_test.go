package slurm

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"tbgo/internal/format/joblog"
)

func TestItAsksOnceAMinuteAndRemembersWhatTheQueueForgets(t *testing.T) {
	asked, queue := 0, "7_2|9|FAILED|NonZeroExitCode|1|2|3|10:00|0|n1|n1|cpu=1|/w|%x-%A_%4a-%N.out|/w/slurm-9.out|a|b\n"
	client := Client{Run: func(_ context.Context, name string, _ ...string) (string, error) {
		if name == "sacct" {
			return "", errors.New("sacct says: Slurm accounting storage is disabled")
		}
		asked++
		return queue, nil
	}}
	start := time.Now()
	for _, after := range []time.Duration{0, 59 * time.Second, time.Minute} {
		answer := client.Ask(t.Context(), start.Add(after), start)
		if job := answer.Jobs["7_2"]; job.Outcome != joblog.Failed || job.Output != "/w/a|b-7_0002-n1.out" || job.Errors != "/w/slurm-7_2.out" {
			t.Errorf("after %v: %+v", after, job)
		}
		queue = ""
	}
	if asked != 2 {
		t.Errorf("it asked %d times", asked)
	}
}

func TestAHungSchedulerHoldsNoOneUp(t *testing.T) {
	client := Client{Run: func(context.Context, string, ...string) (string, error) { <-t.Context().Done(); return "", nil }}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if answer := client.Ask(ctx, time.Now(), time.Now()); answer.Jobs != nil {
		t.Errorf("got %+v", answer)
	}
}

func TestHosts(t *testing.T) {
	if got := Hosts("n[08-10,12],gpu3"); !slices.Equal(got, []string{"n08", "n09", "n10", "n12", "gpu3"}) {
		t.Errorf("got %v", got)
	}
}

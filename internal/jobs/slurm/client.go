// Package slurm asks squeue and sacct about the user's jobs.
package slurm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"tbgo/internal/launch/flags"
	"tbgo/internal/util/words"
)

const (
	// AskEvery is the least time between two questions, as Slurm's manuals advise against loops.
	AskEvery = time.Minute
	timeout  = 10 * time.Second
	// staleAfter is how long a job still counts as queued or running while Slurm does not answer.
	staleAfter = 5 * time.Minute
	day        = 24 * time.Hour
	// Accounting is asked about a window between these.
	leastWindow, mostWindow = 2 * day, 30 * day
)

// shorterWindows are tried in turn where a site has set MaxQueryTimeRange. Each is just under a usual limit.
var shorterWindows = []time.Duration{14*day - time.Minute, 7*day - time.Minute, 3*day - time.Minute, day - time.Minute, 6*time.Hour - time.Minute, time.Hour - time.Minute}

// Answer is what Slurm has said. It is immutable.
type Answer struct {
	Jobs map[string]*Job
	// Notes say which command failed, and why.
	Notes []string
	// NoAccounting is set if the cluster keeps none, which is no failure.
	NoAccounting bool
}

// Client keeps the latest answer for all boards. Its zero value is ready.
type Client struct {
	// Run, if set, replaces the running of a command.
	Run func(ctx context.Context, name string, args ...string) (string, error)

	lock    sync.Mutex
	answer  *Answer
	askedAt time.Time
	asking  chan struct{}

	// Only the question under way uses these.
	lacksStdOut bool
	// widest is the window that accounting is known to allow, or 0.
	widest time.Duration
}

// Ask returns what Slurm says of the jobs since a time. It asks at most once in AskEvery, and waits for the
// answer until ctx ends; then it returns the previous one.
func (c *Client) Ask(ctx context.Context, now, since time.Time) *Answer {
	c.lock.Lock()
	if c.answer == nil {
		c.answer = new(Answer)
	}
	if c.asking == nil && now.Sub(c.askedAt) >= AskEvery {
		done, previous := make(chan struct{}), c.answer
		c.asking, c.askedAt = done, now
		go func() {
			answer := c.ask(context.WithoutCancel(ctx), previous, now, since)
			c.lock.Lock()
			c.answer, c.asking = answer, nil
			c.lock.Unlock()
			close(done)
		}()
	}
	asking := c.asking
	c.lock.Unlock()
	if asking != nil {
		select {
		case <-asking:
		case <-ctx.Done():
		}
	}
	c.lock.Lock()
	defer c.lock.Unlock()
	return c.answer
}

func (c *Client) ask(ctx context.Context, previous *Answer, now, since time.Time) *Answer {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	user := "--user=" + strconv.Itoa(os.Getuid())
	var queue string
	var queueErr error
	var both sync.WaitGroup
	both.Go(func() {
		queue, queueErr = c.run(ctx, "squeue", user, "--noheader", "--all", "--array", "--states=all", "--Format="+strings.Join(queueFields, ":|,")+":")
	})
	needed := min(now.Sub(since), mostWindow)
	accounted, err := c.account(ctx, user, min(max(needed.Truncate(day)+day, leastWindow), mostWindow))
	both.Wait()

	answer := &Answer{Jobs: map[string]*Job{}}
	if answer.NoAccounting = err != nil && strings.Contains(err.Error(), "accounting storage is disabled"); answer.NoAccounting {
		err = nil
	}
	// Without accounting, squeue forgets a job five minutes after its end.
	for id, job := range previous.Jobs {
		if age := now.Sub(job.seenAt); job.Outcome.Ended() && age < mostWindow || queueErr != nil && age < staleAfter {
			answer.Jobs[id] = job
		}
	}
	fresh := merge(accounted, parseQueue(queue), queueErr == nil)
	for id, job := range fresh {
		if job.seenAt = now; job.Output == "" && previous.Jobs[id] != nil {
			job.Output, job.Errors = previous.Jobs[id].Output, previous.Jobs[id].Errors
		}
	}
	maps.Copy(answer.Jobs, fresh)
	for _, err := range []error{queueErr, err} {
		if err != nil && !errors.Is(err, exec.ErrNotFound) {
			answer.Notes = append(answer.Notes, err.Error())
		}
	}
	if err == nil && c.widest > 0 && c.widest < needed {
		answer.Notes = append(answer.Notes, "sacct answers only for the last "+words.Duration((c.widest+time.Minute).Seconds()))
	}
	return answer
}

func (c *Client) account(ctx context.Context, user string, window time.Duration) (map[string]*Job, error) {
	fields := strings.Join(accountFields, ",")
	if !c.lacksStdOut {
		fields += ",StdOut,StdErr"
	}
	window = min(window, cmp.Or(c.widest, window))
	text, err := c.run(ctx, "sacct", user, "--noheader", "--parsable2", "--noconvert", "--duplicates", fmt.Sprintf("--starttime=now-%.0fminutes", window.Minutes()), "--format="+fields)
	if err != nil && !c.lacksStdOut && strings.Contains(strings.ToLower(err.Error()), "field") {
		c.lacksStdOut = true // Before 24.05, sacct refuses it without asking the database.
		return c.account(ctx, user, window)
	}
	if at := slices.IndexFunc(shorterWindows, func(shorter time.Duration) bool { return shorter < window }); at >= 0 && err != nil && strings.Contains(err.Error(), "Too wide") {
		c.widest = shorterWindows[at]
		return c.account(ctx, user, window)
	}
	return parseAccounting(text, !c.lacksStdOut), err
}

func (c *Client) run(ctx context.Context, name string, args ...string) (string, error) {
	if c.Run != nil {
		return c.Run(ctx, name, args...)
	}
	if flags.SwitchedOn("TBGO_NO_SCHEDULER") {
		return "", exec.ErrNotFound
	}
	command := exec.CommandContext(ctx, name, args...)
	for _, variable := range os.Environ() {
		// A user's own defaults could filter or reshape the answer.
		if !strings.HasPrefix(variable, "SQUEUE_") && !strings.HasPrefix(variable, "SACCT_") {
			command.Env = append(command.Env, variable)
		}
	}
	var complaint bytes.Buffer
	command.Env, command.Stderr, command.WaitDelay = append(command.Env, "SLURM_TIME_FORMAT=%s"), &complaint, time.Second
	text, err := command.Output()
	switch said, _, _ := strings.Cut(strings.TrimSpace(complaint.String()), "\n"); {
	case err == nil && (len(text) > 0 || !strings.Contains(said, "error: ")): // sacct exits with 0 when the database refuses a query.
		return string(text), nil
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s did not answer within %v", name, timeout)
	case said != "":
		return "", fmt.Errorf("%s says: %s", name, said)
	}
	return "", fmt.Errorf("%s failed: %w", name, err)
}

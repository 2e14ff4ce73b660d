package main

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"tbgo/internal/format/tfevent/eventtest"
)

const soakPages, soakJobs = 50, 20

// soak has jobs write ten points a second while pages ask for their chart
// every second, and one more page asks and never reads.
func soak(command string, duration time.Duration) {
	home, remove := scratchDir()
	defer remove()
	dir := filepath.Join(home, "logs")
	v := start(command+" --samples_per_plugin scalars=0", dir, home)
	defer v.stop()
	await(v.started, func() bool { return v.get("/data/runs", new(any)) })
	ctx, cancel := context.WithTimeout(context.Background(), duration)
	defer cancel()

	var group sync.WaitGroup
	var runs []map[string]string
	written := make([]int64, soakJobs)
	for job := range soakJobs {
		name := fmt.Sprint("job", job)
		runs = append(runs, map[string]string{"name": name})
		group.Go(func() {
			for step := &written[job]; ctx.Err() == nil; *step++ {
				eventtest.Append(fatal{}, filepath.Join(dir, name, eventtest.FileName), eventtest.Points("loss", *step, *step+1, 0))
				time.Sleep(100 * time.Millisecond)
			}
		})
	}
	chart := map[string]any{"runs": runs, "quantities": []any{map[string]string{"tag": "loss"}}, "width": 400}
	var answers atomic.Int64
	for page := range soakPages + 1 {
		group.Go(func() { v.watch(ctx, chart, page < soakPages, &answers) })
	}
	for tenth := 1; tenth <= 10; tenth++ {
		time.Sleep(duration / 10 * 99 / 100)
		now := v.usage()
		fmt.Printf("  %3d%%: %d MB, %d descriptors, %d charts answered\n", 10*tenth, now.nowMB, now.descriptors, answers.Load())
	}
	group.Wait()

	var total, served int64
	for job, count := range written {
		v.delayOf(runs[job]["name"], "loss", count-1)
		total, served = total+count, served+int64(len(v.scalars(runs[job]["name"], "loss")))
	}
	fmt.Printf("%d pages and %d jobs for %v: %d of %d points served\n", soakPages, soakJobs, duration, served, total)
}

func (v *viewer) watch(ctx context.Context, chart any, reads bool, answers *atomic.Int64) {
	conn, response, err := websocket.DefaultDialer.Dial("ws://"+v.address+"/api/ws", http.Header{"Authorization": {"token " + token}})
	must(0, err)
	_ = response.Body.Close()
	defer conn.Close()
	for id := 0; ctx.Err() == nil; id++ {
		err := conn.WriteJSON(map[string]any{"id": id, "method": "metrics.chart", "params": chart})
		for more := reads; more && err == nil; {
			var part []byte
			if _, part, err = conn.ReadMessage(); err == nil {
				more = part[4]&1 != 0
			}
		}
		if reads {
			must(0, err)
			answers.Add(1)
		}
		time.Sleep(time.Second)
	}
}

package server

import (
	"context"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"

	"tbgo/internal/watch"
)

// notifySystemd reports readiness, feeds the watchdog, and reports stopping
// once ctx ends. Without systemd it does nothing. Call wait before exiting.
func notifySystemd(ctx context.Context, library *watch.Library) (wait func()) {
	notify := func(state string) { _, _ = daemon.SdNotify(false, state) }
	notify(daemon.SdNotifyReady)
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		timeout, _ := daemon.SdWatchdogEnabled(false)
		for ticks := time.Tick(timeout / 2); ; {
			select {
			case <-ticks:
				library.Boards() // Blocks, and so starves the watchdog, if the engine is deadlocked.
				notify(daemon.SdNotifyWatchdog)
			case <-ctx.Done():
				notify(daemon.SdNotifyStopping)
				return
			}
		}
	}()
	return func() { cancel(); <-stopped }
}

package hparams

import (
	"runtime"
	"sync"
	"weak"

	"tbgo/internal/watch"
)

// memo keeps what was decoded from a series for as long as the series lives. A value must not refer to its series.
type memo[V any] struct{ known sync.Map }

func (m *memo[V]) get(s *watch.Series, decode func(*watch.Series) (V, error)) (V, error) {
	key := weak.Make(s)
	if value, found := m.known.Load(key); found {
		return value.(V), nil
	}
	value, err := decode(s)
	if err == nil {
		m.known.Store(key, value)
		runtime.AddCleanup(s, func(key weak.Pointer[watch.Series]) { m.known.Delete(key) }, key)
	}
	return value, err
}

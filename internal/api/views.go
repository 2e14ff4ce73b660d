package api

import (
	"context"
	"encoding/json"

	"tbgo/internal/views"
)

func (a *API) viewsDashboard() dashboard {
	return dashboard{name: "views", methods: []Method{
		NewMethod("views.read", func(ctx context.Context, call *Call, _ struct{}) (views.Contents, error) {
			return a.store.ReadOn(ctx, call.Snapshot), nil
		}),
		NewWriteMethod("views.write", func(ctx context.Context, call *Call, values map[string]json.RawMessage) (views.Contents, error) {
			if err := a.store.Write(values); err != nil {
				return views.Contents{}, err
			}
			return a.store.ReadOn(ctx, call.Snapshot), nil
		}),
	}}
}

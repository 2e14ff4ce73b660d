package api

import (
	"context"
	"encoding/json"

	"tbgo/internal/workspace/saved"
)

func (a *API) viewsDashboard() dashboard {
	return dashboard{name: "views", methods: []Method{
		NewMethod("views.read", func(ctx context.Context, call *Call, _ struct{}) (saved.Contents, error) {
			return a.store.ReadOn(ctx, call.Snapshot), nil
		}),
		NewWriteMethod("views.write", func(ctx context.Context, call *Call, values map[string]json.RawMessage) (saved.Contents, error) {
			if err := a.store.Write(values); err != nil {
				return saved.Contents{}, err
			}
			return a.store.ReadOn(ctx, call.Snapshot), nil
		}),
	}}
}

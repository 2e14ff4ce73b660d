package api

import (
	"context"
	"encoding/json"

	"tbgo/internal/views"
)

func (a *API) viewsDashboard() dashboard {
	return dashboard{name: "views", methods: []Method{
		NewMethod("views.read", func(context.Context, *Call, struct{}) (views.Contents, error) { return a.store.Read(), nil }),
		NewWriteMethod("views.write", func(_ context.Context, _ *Call, values map[string]json.RawMessage) (views.Contents, error) {
			if err := a.store.Write(values); err != nil {
				return views.Contents{}, err
			}
			return a.store.Read(), nil
		}),
	}}
}

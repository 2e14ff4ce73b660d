package tbroutes

import (
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"tbgo/internal/format/tfevent/eventtest"
	"tbgo/internal/logs"
	"tbgo/internal/runs/runstest"
	"tbgo/internal/watch"
)

func TestCoreAndScalarRoutes(t *testing.T) {
	dir := t.TempDir()
	described := eventtest.Field(9, eventtest.Field(1, eventtest.Text(1, "scalars")), eventtest.Text(3, "*Mean*<script>x</script>"))
	eventtest.Write(t, filepath.Join(dir, "late", eventtest.FileName), eventtest.Points("loss", 0, 100, 50))
	eventtest.Write(t, filepath.Join(dir, `z "early"`, eventtest.FileName),
		eventtest.Record(1, 1.5, eventtest.Summary("é", eventtest.Float(2, 0.1), described)),
		eventtest.Scalar("é", 1<<62, 2, float32(math.Inf(-1))))
	library := watch.NewLibrary(watch.Options{Once: true})
	defer library.Close()
	board := library.Open(logs.Root{Path: dir})
	if _, err := board.Loaded(t.Context()); err != nil {
		t.Fatal(err)
	}
	routes := New(Options{Library: library, Default: board, Logdir: "~/logs", Samples: map[string]int{"scalars": 2}})

	const early, plugin = "?run=z+%22early%22&tag=%C3%A9", "/data/plugin/scalars/"
	for _, c := range []struct {
		path, form string
		status     int
		want       string
	}{
		{"/data/runs", "", 200, `["z \"early\"","late"]`},
		{"/experiment/1/data/logdir/", "", 200, `{"logdir":"~/logs"}`},
		{"/data/plugins_listing", "", 200, `"scalars":{"disable_reload":false,"enabled":true`},
		{plugin + "tags", "", 200, `"z \"early\"":{"é":{"displayName":"","description":"<p><em>Mean</em>&lt;script&gt;x&lt;/script&gt;</p>"}}}`},
		{plugin + "scalars" + early, "", 200, `[[1.5,1,0.10000000149011612],[2.0,4611686018427387904,"-Infinity"]]`},
		{plugin + "scalars" + early + "&format=csv", "", 200, "Wall time,Step,Value\r\n1.5,1,0.10000000149011612\r\n2.0,4611686018427387904,-inf\r\n"},
		{plugin + "scalars_multirun", "tag=loss&runs=late&runs=none", 200, `{"late":[[1700000050.0,0,50.0],[1700000149.0,99,149.0]]}`},
		{plugin + "scalars?run=late&tag=acc", "", 404, `no scalars tagged "acc"`},
		{plugin + "scalars?run=late", "", 400, `"tag" is required`},
		{"/data/plugin/custom_scalars/scalars?run=late&tag=oss", "", 200, `{"regex_valid":true,"tag_to_events":{}}`},
		{"/data/plugin/custom_scalars/scalars?run=late&tag=l.s", "", 200, `"tag_to_events":{"loss":[[`},
		{"/data/plugin/custom_scalars/layout", "", 200, `{}`},
	} {
		request := httptest.NewRequest(map[bool]string{true: "GET", false: "POST"}[c.form == ""], c.path, strings.NewReader(c.form))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		answer := httptest.NewRecorder()
		if routes.ServeHTTP(answer, request); answer.Code != c.status || !strings.Contains(answer.Body.String(), c.want) {
			t.Errorf("%s: got %d %s", c.path, answer.Code, answer.Body)
		}
	}
}

func TestARouteWaitsUntilRememberedPointsAreChecked(t *testing.T) {
	library, board, release := runstest.Reopened(t)
	answer := httptest.NewRecorder()
	release()
	New(Options{Library: library, Default: board}).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/data/plugin/scalars/scalars?run=run&tag=loss", nil))
	var points [][3]float64
	if err := json.Unmarshal(answer.Body.Bytes(), &points); err != nil || len(points) != 1 || points[0][1] != 5 {
		t.Errorf("got %s", answer.Body)
	}
}

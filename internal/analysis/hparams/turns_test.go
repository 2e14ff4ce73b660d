package hparams

import (
	"fmt"
	"testing"

	"tbgo/internal/format/setting"
	et "tbgo/internal/format/tfevent/eventtest"
)

// addHParams is the file of one call, which states the trial's success at once.
func addHParams(wall, lr float64, score float32) []byte {
	end := et.Record(0, wall, et.Summary("_hparams_/session_end_info", et.Plugin("hparams", et.Field(4, et.Int(1, 1)))))
	return join(et.HParams(wall, "lr", lr), end, points("score", wall, score))
}

func TestTrialsThatShareARunGetTheirOwnCurves(t *testing.T) {
	table := Read(tree{
		"w/":              join(points("loss", 10, 9, 8), points("loss", 30, 7, 6, 5), points("late", 35, 1), points("loss", 50, 4, 3)),
		"w/1700000020.1/": addHParams(20, 1, 1), "w/1700000040.1/": addHParams(40, 2, 2), "w/1700000060.1/": addHParams(60, 1, 3),
	}.load(t), nil, nil)
	for metric, want := range map[string]string{
		"loss": "[{w 2 [0 1] [4 3]} {w #2 3 [0 1 2] [7 6 5]}]", "late": "[{w #2 1 [0] [1]}]", "score": "[{w 2 [0 0] [1 3]} {w #2 1 [0] [2]}]",
	} {
		curves, err := table.Stretches(t.Context(), metric, func(string) bool { return true }, nil, 100)
		expect(t, metric, fmt.Sprint(curves, err), want+" <nil>")
	}
}

func TestNamedCallsHaveTheirWritersScalars(t *testing.T) {
	table := Read(tree{
		"w/": join(points("loss", 10, 9, 8), points("loss", 30, 7, 6)), "w/first/": addHParams(20, 1, 1), "w/more/bs=2/": addHParams(40, 1, 2),
		"old/": points("loss", 10, 5), "old/1700000020/": et.HParams(20, "lr", 3.0),
		// These are runs of their own, however they are named.
		"top/": points("loss", 1, 4), "top/1700000030/": join(et.HParams(30, "lr", 4.0), points("loss", 31, 2, 1)), "top/tf/": et.HParams(40, "lr", 5.0),
		"top/1700000060/" + et.FileName + ".v2": addHParams(60, 7, 1),
		"sweep/1700000050/":                     addHParams(50, 6, 1),
	}.load(t), nil, nil)
	expect(t, "loss", measured(t, table, "loss", ""), map[string]string{
		"w/first": "8 8 9", "w/more/bs=2": "6 6 7", "old": "5 5 5", "top/1700000030": "1 1 2", "top/tf": "", "top/1700000060": "", "sweep/1700000050": "",
	})
	expect(t, "a name's settings", valuesByTrial(table)["w/more/bs=2"], setting.Map{"lr": 1.0, "bs": 2.0})
}

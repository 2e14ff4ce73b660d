package index

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tbgo/internal/format"
	"tbgo/internal/format/known"
	"tbgo/internal/format/pyjson"
	"tbgo/internal/store/series"
)

const (
	trackerData = "../../../tests/testdata/trackers/"
	wandbName   = "run-a.wandb"
	wandbHeader = ":W&B\xe1\xbe\x00"
	wandbBlock  = 32 << 10
	mlflowRun   = "mlruns/1/0123456789abcdef0123456789abcdef/"
)

func updateAs(t testing.TB, path string, previous *File, data []byte) *File {
	t.Helper()
	job := Job{Store: series.NewStore(0), Formats: known.Logs, Path: path, File: memoryFile{bytes.NewReader(data)}}
	_, err := job.Prepare(previous)
	if err == nil {
		previous, err = job.Run(nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return previous
}

func allPoints(t testing.TB, f *File) (text string) {
	t.Helper()
	for _, log := range f.Logs {
		for _, entry := range log.Entries {
			text += fmt.Sprintln(log.Place, entry.ColumnKey, pointsOf(t, entry))
		}
	}
	return text
}

// followAndCompare reads data at once, and again as a file that had first ended at the cut.
func followAndCompare(t *testing.T, path string, data []byte, cut uint16) *File {
	t.Helper()
	whole := updateAs(t, path, nil, data)
	followed := updateAs(t, path, updateAs(t, path, nil, data[:int(cut)%(len(data)+1)]), data)
	if got, want := allPoints(t, followed), allPoints(t, whole); got != want {
		t.Fatalf("%q, followed from %d, gives\n%s\nbut at once\n%s", data, cut, got, want)
	}
	return whole
}

func fuzzText(f *testing.F, path string, seeds ...string) {
	for _, seed := range seeds {
		for cut := range len(seed) {
			f.Add([]byte(seed), uint16(cut))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, cut uint16) { followAndCompare(t, path, data, cut) })
}

func FuzzCSV(f *testing.F) {
	fuzzText(f, "a/metrics.csv", "epoch,step,loss,note\r\n0,1,0.5,\"a,\nb\"\r\n0,2,nan,\r\nstep,acc\n3,0.25\n", "\ufeffA title\nStep;seed;loss\n1;0;0,5\n1;1;2")
}

func FuzzJSONLines(f *testing.F) {
	fuzzText(f, "a/metrics.jsonl", `{"lr":1}`+"\n"+`{"step":1,"a":{"b":NaN},"c":[1,2],"time":1.7e9}`+"\n"+`{"step":2,"mode":"val","d":"\u00e9"}`)
}

func FuzzTrainerState(f *testing.F) {
	fuzzText(f, "checkpoint-2/trainer_state.json", `{"global_step":2,"max_steps":4,"log_history":[{"step":2,"loss":NaN}]}`)
}

func FuzzMLflowMetric(f *testing.F) {
	fuzzText(f, mlflowRun+"metrics/loss", "1700000000000 0.5 1\n1700000000001 nan\n1700000000002 -inf 2 a b\n")
}

func FuzzMLflowMeta(f *testing.F) {
	fuzzText(f, mlflowRun+"meta.yaml", "artifact_uri: a\nexperiment_id: '1'\nrun_id: b\nstatus: 3\nstart_time: 1\n")
}

func FuzzLoggedTable(f *testing.F) {
	f.Add([]byte(`{"columns":["a",1],"data":[[NaN,{"path":"b"}],[null]]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if table, err := pyjson.Table(data); err == nil && len(table.Cells)%len(table.Columns) != 0 {
			t.Fatalf("%d cells under %d columns", len(table.Cells), len(table.Columns))
		}
	})
}

func readSample(t testing.TB, pattern string) []byte {
	t.Helper()
	files, _ := filepath.Glob(trackerData + pattern)
	if len(files) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	data, err := os.ReadFile(files[0])
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// FuzzMLflowDatabase changes a real database in one place, since bytes from nowhere would never pass for one.
func FuzzMLflowDatabase(f *testing.F) {
	sound, path := readSample(f, "mlflow-sqlite/mlflow.db"), filepath.Join(f.TempDir(), "mlflow.db")
	f.Add(uint32(16), []byte{0, 1})
	f.Add(uint32(105), []byte{0xff, 0xff, 0, 0, 0, 1})
	f.Add(uint32(bytes.Index(sound, []byte("nested/norm"))-8), []byte{0xff, 0xff, 0xff})
	f.Fuzz(func(t *testing.T, at uint32, change []byte) {
		data := slices.Clone(sound)
		copy(data[int(at)%len(data):], change)
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		// A fault in the schema is an error, and any other a problem. Neither may crash or hang.
		if file, err := Build(series.NewStore(0), known.Logs, path, memoryFile{bytes.NewReader(data)}); err == nil && file.End > file.Size {
			t.Fatalf("read %d of %d bytes", file.End, file.Size)
		}
	})
}

// framed returns a W&B log with some records.
func framed(records ...[]byte) []byte {
	const whole, first, middle, last = 1, 2, 3, 4
	data := []byte(wandbHeader)
	for _, record := range records {
		for isFirst := true; isFirst || len(record) > 0; isFirst = false {
			if room := wandbBlock - len(data)%wandbBlock; room < 7 {
				data = append(data, make([]byte, room)...)
			}
			length := min(len(record), wandbBlock-len(data)%wandbBlock-7)
			kind := map[[2]bool]byte{{true, true}: whole, {true, false}: first, {false, false}: middle, {false, true}: last}[[2]bool{isFirst, length == len(record)}]
			chunk := append([]byte{kind}, record[:length]...)
			data = binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(chunk))
			data, record = append(binary.LittleEndian.AppendUint16(data, uint16(length)), chunk...), record[length:]
		}
	}
	return data
}

func FuzzWandBFraming(f *testing.F) {
	data := readSample(f, "wandb/wandb/*/*.wandb")
	for cut := 0; cut < len(data); cut += 397 {
		f.Add(data, uint16(cut))
	}
	f.Fuzz(func(t *testing.T, data []byte, cut uint16) { followAndCompare(t, wandbName, data, cut) })
}

// FuzzWandBRecords gets past the checksums.
func FuzzWandBRecords(f *testing.F) {
	var before []byte
	for data := readSample(f, "wandb/wandb/*/*.wandb")[len(wandbHeader):]; len(data) > 7; {
		end := min(7+int(binary.LittleEndian.Uint16(data[4:])), len(data))
		f.Add(before, data[7:end])
		before, data = data[7:end], data[end:]
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		data := framed(first, second)
		file := followAndCompare(t, wandbName, data, uint16(len(framed(first))))
		for _, entry := range file.Logs[0].Entries {
			if !entry.Numbers {
				at := format.Address{Tag: entry.Tag, Kind: entry.Kind, Ref: format.RefOf(entry.Column.Last().Value)}
				_, _ = file.Format.ReadValue(t.Context(), format.Input{File: memoryFile{bytes.NewReader(data)}, Path: wandbName}, at)
			}
		}
	})
}

// historyRows returns a W&B log whose records end in a zero, as many do.
func historyRows(count int) []byte {
	field := func(tag, content string) string { return tag + string([]byte{byte(len(content))}) + content }
	item := func(key string, value int) string {
		return field("\x0a", field("\x0a", key)+field("\x82\x01", fmt.Sprintf("%d", value)))
	}
	var records [][]byte
	for step := range count {
		records = append(records, []byte(field("\x12", item("_step", step)+item("loss", step))+field("\xc2\x0c", "")))
	}
	return framed(records...)
}

func TestDamageInAWandBLogCostsOnlyItsBlock(t *testing.T) {
	const rows, mostInBlock = 3000, wandbBlock / 36
	sound := historyRows(rows)
	for _, at := range []int{wandbBlock + 500, len(sound) - 500} {
		data := slices.Clone(sound)
		data[at]++
		file := updateAs(t, wandbName, nil, data)
		points := pointsOf(t, file.Logs[0].Entries[0])
		reachesEnd := points[len(points)-1].Step == rows-1
		if lost := rows - len(points); lost == 0 || lost > mostInBlock || len(file.Problems) != 1 || reachesEnd != (at < 2*wandbBlock) {
			t.Errorf("damage at %d costs %d rows, with the problems %v", at, lost, file.Problems)
		}
	}
	for _, data := range [][]byte{sound[:len(sound)-9], append(slices.Clone(sound[:len(sound)-9]), make([]byte, 99)...)} {
		if file := updateAs(t, wandbName, nil, data); file.Logs[0].Entries[0].Column.Len() != rows-1 || len(file.AllProblems(true)) > 0 {
			t.Errorf("a torn end leaves %d rows, with the problems %v", file.Logs[0].Entries[0].Column.Len(), file.AllProblems(true))
		}
	}
}

func TestATableThatIsRewrittenWithNewColumnsIsReadAnew(t *testing.T) {
	rows := strings.Repeat("0.5,1\n", 2)
	rewritten := []byte("acc,loss,step\n" + strings.ReplaceAll(rows, "0.5", ",0.5") + "0.75,,2\n")
	followed := updateAs(t, "metrics.csv", updateAs(t, "metrics.csv", nil, []byte("loss,step\n"+rows)), rewritten)
	if got := allPoints(t, followed); got != allPoints(t, updateAs(t, "metrics.csv", nil, rewritten)) || !strings.Contains(got, "acc") {
		t.Errorf("got %s", got)
	}
}

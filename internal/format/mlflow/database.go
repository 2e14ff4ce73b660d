package mlflow

import (
	"errors"
	"hash/crc32"
	"math"
	"path"
	"slices"
	"strings"

	"tbgo/internal/format"
	"tbgo/internal/format/setting"
	"tbgo/internal/format/sqlite"
	"tbgo/internal/source"
)

// MaxRuns is the most runs that are read from one database.
const MaxRuns = 100_000

// Database is the sqlite.Schema of the SQLite store.
type Database struct{}

// Fits implements sqlite.Schema.
func (Database) Fits(tables map[string]*sqlite.Table) bool {
	return tables["experiments"] != nil && !slices.ContainsFunc([]string{"runs", "metrics", "params", "tags"}, func(name string) bool { return !tables[name].Has("run_uuid") })
}

// Updated implements sqlite.Schema.
func (Database) Updated() []string {
	return []string{"runs", "latest_metrics", "experiments", "logged_models", "trace_info"}
}

// databaseState says how far the tables have been read. Points and params are only ever added, with rising ids.
type databaseState struct {
	// Version is the database's when the last whole pass began.
	Version         sqlite.Version
	Metrics, Params sqlite.Mark
	Runs            runsRead
}

// runsRead tells whether the runs that were read are all still there, in the same places. Rows are updated as runs end,
// so a sqlite.Mark cannot.
type runsRead struct {
	LastID int64
	Sum    uint32
}

// placeColumns are those of the table of runs from which a run's place follows.
var placeColumns = []string{"run_uuid", "experiment_id", "artifact_uri"}

func (read *runsRead) add(table *sqlite.Table, row *sqlite.Row) {
	for _, name := range placeColumns {
		read.Sum = crc32.Update(read.Sum, crc32.IEEETable, []byte(row.Text(table.Column(name))))
	}
	read.LastID = row.ID
}

// storedRun is a run during one pass. Every pass describes it anew, and the sink gets only the result, so that
// a run whose rows are the same keeps its log.
type storedRun struct {
	period
	about   format.About
	process format.Process
	sink    format.RunSink
	metrics map[string]metric
}

func (run *storedRun) UpdateAbout(change func(*format.About))     { change(&run.about) }
func (run *storedRun) UpdateProcess(change func(*format.Process)) { change(&run.process) }

// Continues implements sqlite.Schema. Ids are used again once `mlflow gc` has removed the last rows, which shows in those.
func (Database) Continues(db *sqlite.DB, tables map[string]*sqlite.Table, from format.Position) (bool, error) {
	var saved databaseState
	if !from.LoadState(&saved) {
		return false, nil
	}
	for name, last := range map[string]sqlite.Mark{"metrics": saved.Metrics, "params": saved.Params} {
		if same, err := db.StillHas(tables[name], last); !same {
			return false, err
		}
	}
	if db.Version == saved.Version {
		return true, nil
	}
	var found runsRead
	err := db.Scan(tables["runs"], sqlite.Start, saved.Runs.LastID, func(row *sqlite.Row) error {
		found.add(tables["runs"], row)
		return nil
	})
	return found == saved.Runs, err
}

type databaseReader struct {
	databaseState
	file     format.Input
	sink     format.Sink
	db       *sqlite.DB
	position format.Position

	// These are set once the pass has begun.
	tables     map[string]*sqlite.Table
	began      sqlite.Version
	lastMetric int64
	byID       map[string]*storedRun
}

// NewReader implements sqlite.Schema.
func (Database) NewReader(file format.Input, from format.Position, sink format.Sink) format.Reader {
	r := &databaseReader{file: file, sink: sink, db: sqlite.Of(file), position: from, byID: map[string]*storedRun{}}
	from.LoadState(&r.databaseState)
	return r
}

func (r *databaseReader) Position() format.Position { return r.position.WithState(r.databaseState) }
func (r *databaseReader) Close()                    {}

func (r *databaseReader) problem(cause, remedy string) {
	r.position.AddProblem(format.Problem{Path: r.file.Path, Cause: cause, Remedy: remedy})
}

func (r *databaseReader) Read(budget int64) (done bool, err error) {
	if r.tables == nil {
		r.position.Problems = nil
		err = r.begin()
	}
	if err == nil {
		done, err = r.readMetrics(budget)
	}
	for _, run := range r.byID {
		run.sink.SetPeriod(run.Start, run.Latest)
	}
	if errors.Is(err, sqlite.ErrMalformed) {
		done, err = true, sqlite.Damage(r.file.Path, &r.position, err)
	}
	size := r.file.Info().Size
	r.position.End = max(r.position.End, int64(float64(size)*float64(r.Metrics.ID)/float64(max(r.lastMetric, r.Metrics.ID, 1))), 1)
	if done {
		r.Version, r.position.End = r.began, size
	}
	return done, err
}

// begin reads all but the points. It notes the last ids first, so that every row up to them belongs to a run that it then sees.
func (r *databaseReader) begin() (err error) {
	if r.tables, err = r.db.Tables(); err != nil {
		return err
	}
	if !(Database{}).Fits(r.tables) {
		return sqlite.ErrMalformed
	}
	if r.began = r.db.Version; r.began == r.Version {
		return nil
	}
	lastParam, err := r.db.LastID(r.tables["params"])
	if err != nil {
		return err
	}
	if r.lastMetric, err = r.db.LastID(r.tables["metrics"]); err != nil {
		return err
	}
	if err := r.describeRuns(); err != nil {
		return err
	}
	return r.readPairs("params", &r.Params, lastParam, func(run *storedRun, key, value string) { addParam(run.sink, key, value) })
}

func (r *databaseReader) describeRuns() error {
	err := r.readRuns()
	if err == nil {
		err = r.readPairs("tags", &sqlite.Mark{ID: sqlite.Start}, math.MaxInt64, func(run *storedRun, key, value string) { addTag(run, key, value) })
	}
	for _, run := range r.byID {
		run.sink.UpdateAbout(func(about *format.About) { *about = run.about })
		run.sink.UpdateProcess(func(process *format.Process) { *process = run.process })
	}
	return err
}

func (r *databaseReader) readPairs(name string, last *sqlite.Mark, upTo int64, add func(run *storedRun, key, value string)) error {
	table := r.tables[name]
	id, key, value := table.Column("run_uuid"), table.Column("key"), table.Column("value")
	return r.db.Scan(table, last.ID, upTo, func(row *sqlite.Row) error {
		if run := r.byID[string(row.Raw(id))]; run != nil {
			add(run, row.Text(key), row.Text(value))
		}
		*last = row.Mark()
		return nil
	})
}

func (r *databaseReader) readRuns() error {
	type experiment struct {
		name    string
		deleted bool
	}
	experiments, table := map[int64]experiment{}, r.tables["experiments"]
	err := r.db.Scan(table, sqlite.Start, math.MaxInt64, func(row *sqlite.Row) error {
		experiments[row.ID] = experiment{name: row.Text(table.Column("name")), deleted: row.Text(table.Column("lifecycle_stage")) == "deleted"}
		return nil
	})
	if err != nil {
		return err
	}
	table, tooMany := r.tables["runs"], false
	described := map[string]bool{}
	err = r.db.Scan(table, sqlite.Start, math.MaxInt64, func(row *sqlite.Row) error {
		if tooMany = len(r.byID) >= MaxRuns; tooMany {
			return nil
		}
		if row.ID > r.Runs.LastID {
			r.Runs.add(table, row)
		}
		text := func(column string) string { return row.Text(table.Column(column)) }
		id := setting.Text(text("run_uuid"))
		place := r.placeOf(text("experiment_id"), id, text("artifact_uri"))
		if owner, known := experiments[row.Integer(table.Column("experiment_id"))]; known && !described[path.Dir(place)] {
			described[path.Dir(place)] = true
			addExperiment(r.sink.Run(path.Dir(place)), owner.name, owner.deleted)
		}
		run := &storedRun{sink: r.sink.Run(place)}
		run.Start, run.Latest = run.sink.Period()
		r.byID[id] = run
		runInfo{standing: format.OfMLflowDatabase, id: id, name: text("name"), status: text("status"), deleted: text("lifecycle_stage") == "deleted"}.addTo(run)
		run.include(seconds(row.Integer(table.Column("start_time"))))
		run.include(seconds(row.Integer(table.Column("end_time"))))
		return nil
	})
	if tooMany {
		r.problem("The newest runs are left out: the limit is 100,000 runs in one database.", "Remove deleted runs with mlflow gc, or start a new database.")
	}
	return err
}

// placeOf returns where a run's artifacts lie if they were moved along with the database, since their recorded path is then stale.
func (r *databaseReader) placeOf(experiment, id, artifacts string) string {
	top, below := "mlruns", path.Join(path.Base("/"+experiment), path.Base("/"+id))
	if before, usual := strings.CutSuffix(artifacts, "/"+below+"/artifacts"); usual && before == "mlflow-artifacts:" {
		top = "mlartifacts"
	} else if name := path.Base(before); usual && name[0] != '.' && !strings.ContainsAny(name, ":/") {
		top = setting.Text(name)
	}
	if top == path.Base(source.Dir(r.file.Path)) {
		top = ""
	}
	return path.Join(".", top, below)
}

var errEnough = errors.New("enough for one call")

func (r *databaseReader) readMetrics(budget int64) (done bool, err error) {
	table := r.tables["metrics"]
	id, key, value := table.Column("run_uuid"), table.Column("key"), table.Column("value")
	time, step, isNaN := table.Column("timestamp"), table.Column("step"), table.Column("is_nan")
	err = r.db.Scan(table, r.Metrics.ID, r.lastMetric, func(row *sqlite.Row) (err error) {
		if run := r.byID[string(row.Raw(id))]; run != nil {
			points, known := run.metrics[string(row.Raw(key))]
			if !known {
				if points, err = newMetric(run.sink, row.Text(key)); err != nil {
					return err
				}
				if run.metrics == nil {
					run.metrics = map[string]metric{}
				}
				run.metrics[row.Text(key)] = points
			}
			number, wall := row.Float(value), seconds(row.Integer(time))
			if row.Integer(isNaN) != 0 {
				number = math.NaN()
			} else if math.Abs(number) == math.MaxFloat64 {
				number = math.Copysign(math.Inf(1), number)
			}
			run.include(wall)
			points.add(row.Integer(step), wall, number)
		}
		r.Metrics = row.Mark()
		if budget -= int64(len(row.Bytes)); budget < 0 {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return false, nil
	}
	return err == nil, err
}

package logs

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tbgo/internal/format"
	"tbgo/internal/format/config"
	"tbgo/internal/format/setting"
	"tbgo/internal/writers"
)

// The sources of settings that are no file, apart from those that a format names.
const (
	SourceSummary = "hparams summary"
	SourcePath    = "path"
)

// Source is where some of a trial's values came from.
type Source struct {
	// Name is one of the Source constants, a format's name for it, or a file's path relative to the trial's folder.
	Name   string
	Values setting.Values
}

// settingsTable holds a snapshot's trials. It names runs and does not point to them, so later snapshots can share it.
type settingsTable struct {
	once   sync.Once
	trials []*Trial
	byRun  map[string]*Trial

	// mask and hidden are set in a redacted snapshot's table.
	mask        *setting.Mask
	hidden      []string
	masking     sync.Once
	maskedTable *settingsTable
}

func (s *Snapshot) settingsTable() *settingsTable {
	s.settings.once.Do(func() { s.settings.fill(newTrialFinder(s).trials()) })
	return s.settings
}

func (t *settingsTable) fill(trials []*Trial) {
	t.trials, t.byRun = trials, map[string]*Trial{}
	for _, trial := range trials {
		names := trial.Reports
		if trial.Turns == nil || trial.Turn == trial.Turns.Owners[len(trial.Turns.Owners)-1] {
			names = trial.Runs()
		}
		for _, name := range names {
			t.byRun[name] = trial
		}
	}
}

func (t *settingsTable) without(lacks func(run string) bool) *settingsTable {
	var trials []*Trial
	for _, whole := range t.trials {
		trial := *whole
		trial.Reports = slices.DeleteFunc(slices.Clone(whole.Reports), lacks)
		trial.Parts = slices.DeleteFunc(slices.Clone(whole.Parts), func(part TrialPart) bool { return lacks(part.Name) })
		if len(trial.Reports)+len(trial.Parts) > 0 {
			trials = append(trials, &trial)
		}
	}
	rest := &settingsTable{mask: t.mask}
	rest.once.Do(func() { rest.fill(trials) })
	return rest
}

// Trials returns the snapshot's trials by name. They are shared, and must not be changed.
func (s *Snapshot) Trials() []*Trial { return s.settingsTable().trials }

// HasSettingsOf reports whether the snapshot shares its settings with another, since nothing that they come from has changed.
func (s *Snapshot) HasSettingsOf(other *Snapshot) bool { return s.settings == other.settings }

// TrialOf returns the trial that gives a part its settings, or nil. Of several that share the part, it is the last.
func (s *Snapshot) TrialOf(name string) *Trial { return s.settingsTable().byRun[name] }

// SettingsOf returns the settings of some parts. Those of an earlier one win.
func (s *Snapshot) SettingsOf(parts ...*Part) setting.Values {
	var trials []*Trial
	var sources []Source
	for _, part := range parts {
		if trial := s.TrialOf(part.Name); trial != nil && !slices.Contains(trials, trial) {
			trials, sources = append(trials, trial), append(sources, Source{Values: trial.Values})
		}
	}
	return MergeSources(sources)
}

// HasSettings reports whether a snapshot may hold a sweep. It is quick.
func (s *Snapshot) HasSettings() bool {
	return slices.ContainsFunc(s.Folders, s.DescribesRuns) || slices.ContainsFunc(s.Parts, func(run *Part) bool {
		return run.Has(format.HParams) || len(run.loggedSources()) > 0 || hasSettingInPath(run.Name)
	})
}

// MergeSources gives each key the value of the first source that has it.
// Writers join nested keys with a slash or a dot, and both spellings are one key.
func MergeSources(sources []Source) setting.Values {
	if len(sources) == 1 {
		return sources[0].Values
	}
	values, dotted := setting.Map{}, map[string]bool{}
	for _, source := range sources {
		var slashed []string
		for key, value := range source.Values.All() {
			spelled := strings.ReplaceAll(key, "/", ".")
			if _, taken := values[key]; taken || dotted[spelled] {
				continue
			}
			values[key] = value
			if strings.Contains(spelled, ".") {
				slashed = append(slashed, spelled)
			}
		}
		for _, spelled := range slashed {
			dotted[spelled] = true
		}
	}
	return setting.Of(values)
}

// loggedSources returns the settings in the run's logs, apart from summaries. Within a source, a later log wins.
func (r *Part) loggedSources() (sources []Source) {
	merged := map[int]setting.Map{} // MLflow has a file for each setting.
	for _, log := range r.Logs {
		for _, logged := range log.Facts.Settings {
			if logged.Tentative {
				continue
			}
			at := slices.IndexFunc(sources, func(known Source) bool { return known.Name == logged.Source })
			if at < 0 {
				sources = append(sources, Source{Name: logged.Source, Values: logged.Values})
				continue
			}
			if merged[at] == nil {
				merged[at] = sources[at].Values.Map()
			}
			if log.about().Launch != "" {
				dropReplaced(merged[at], logged.Values)
			}
			maps.Insert(merged[at], logged.Values.All())
		}
	}
	for at, values := range merged {
		sources[at].Values = setting.Of(values)
	}
	return sources
}

// dropReplaced removes what was nested under the keys that a later start gives anew.
func dropReplaced(earlier setting.Map, later setting.Values) {
	topOf := func(name string) string {
		top, _, _ := strings.Cut(name, ".")
		return top
	}
	given := map[string]bool{}
	for _, name := range later.Names() {
		given[topOf(name)] = true
	}
	maps.DeleteFunc(earlier, func(name string, _ setting.Value) bool { return given[topOf(name)] })
}

// placeDescribedBy returns the place whose settings a folder's configuration files hold.
func placeDescribedBy(folder *Folder) string {
	place := path.Clean(folder.Name)
	if place != "." && writers.Any(func(w *writers.Writer) bool {
		return w.SettingsFolder == path.Base(place) || w.IsSettingsFolder != nil && w.IsSettingsFolder(strings.TrimSuffix(folder.Path, "/"))
	}) {
		return path.Dir(place)
	}
	return place
}

// ownSources returns what a place says of itself: in files there, and in its run's logs.
func (f *trialFinder) ownSources(place string) []Source {
	sources := f.filesAt(place, "")
	if run := f.runs[place]; run != nil {
		sources = append(sources, run.loggedSources()...)
	}
	return sources
}

// inheritedSources returns the values in a place's path, and then those of the files above it, nearest first.
// A run that is reached by several paths inherits along each.
func (f *trialFinder) inheritedSources(place string) (sources []Source) {
	names := []string{place}
	if run := f.runs[place]; run != nil {
		names = append(names, run.OtherNames...)
	}
	for _, name := range names {
		name = path.Clean(name)
		sources = appendSource(sources, SourcePath, SettingsInPath(name))
		for up := "../"; name != "."; up += "../" {
			name = path.Dir(name)
			sources = append(sources, f.filesAt(name, up)...)
		}
	}
	return append(sources, f.filesBesideTables(place)...)
}

var checkpointSettings = writers.Gather(func(w *writers.Writer) []string { return []string{w.CheckpointSettings} })

// filesBesideTables returns the settings in the other folders whose tables were merged into a place's run.
func (f *trialFinder) filesBesideTables(place string) (sources []Source) {
	run, seen := f.runs[place], []string{place}
	for i := 0; run != nil && i < len(run.Logs); i++ {
		// A history may lie in a checkpoint. Of the configurations there, only an adapter's is the run's.
		if about := run.Logs[i].about(); about.Revision > 0 {
			for _, name := range checkpointSettings {
				if file := f.snapshot.Folder(path.Dir(run.NameOfFile(run.FilePaths[i]))).File(name); file != nil {
					sources = appendSource(sources, name, file.Settings)
				}
			}
			continue
		} else if !about.Standing.IsTable() {
			continue
		}
		if folder := path.Dir(run.NameOfFile(run.FilePaths[i])); !slices.Contains(seen, folder) && !strings.HasPrefix(place, folder+"/") && folder != "." {
			relative, _ := filepath.Rel(place, folder) // Both are relative, and neither goes up.
			sources, seen = append(sources, f.filesAt(folder, relative+"/")...), append(seen, folder)
		}
	}
	return sources
}

func (f *trialFinder) filesAt(place, prefix string) (sources []Source) {
	for _, folder := range f.folders[place] {
		for _, name := range config.Names {
			file := folder.File(name)
			if file == nil {
				continue
			}
			if inner := path.Base(folder.Name); slices.Contains(writers.SettingsFolders, inner) {
				name = inner + "/" + name
			}
			sources = appendSource(sources, prefix+name, file.Settings)
		}
	}
	return sources
}

func appendSource(sources []Source, name string, values setting.Values) []Source {
	if values.Len() == 0 {
		return sources
	}
	return append(sources, Source{Name: name, Values: values})
}

// SettingsProblems returns those of the snapshot's problems that cost some run its settings.
func (s *Snapshot) SettingsProblems() (problems []format.Problem) {
	if len(s.Problems) == 0 {
		return nil
	}
	ofSettings := map[format.Problem]bool{}
	for _, folder := range s.Folders {
		for _, file := range folder.FilesOf(config.Format{}) {
			for _, problem := range file.Problems {
				ofSettings[config.WithoutQuote(problem)] = true
			}
		}
	}
	for _, run := range s.Parts {
		for _, log := range run.Logs {
			for _, problem := range log.Facts.Problems {
				ofSettings[config.WithoutQuote(problem)] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Problems), func(problem format.Problem) bool { return !ofSettings[config.WithoutQuote(problem)] })
}

// DescribesRuns reports whether a folder has configuration files that some run takes settings from.
func (s *Snapshot) DescribesRuns(folder *Folder) bool {
	return len(folder.FilesOf(config.Format{})) > 0 && s.hasRunAtOrBelow(placeDescribedBy(folder))
}

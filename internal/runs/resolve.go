package runs

import (
	"bytes"
	"cmp"
	"encoding/json"
	"hash/maphash"
	"maps"
	"path"
	"slices"
	"strings"

	"tbgo/internal/jobs"
	"tbgo/internal/jobs/health"
	"tbgo/internal/labels"
	"tbgo/internal/logs"
)

// Inputs are all that the table depends on.
type Inputs struct {
	Logs *logs.Snapshot
	// Jobs is nil until the runs have been judged.
	Jobs *jobs.Report
	// Callbacks settle some of the outcomes that Jobs leaves unknown.
	Callbacks Callbacks
	Stored    labels.Values
	// KeepAttemptsApart and KeepSubfoldersApart give tables of data the names of the folders.
	KeepAttemptsApart, KeepSubfoldersApart bool
}

// Resolve makes the table. The previous one, which may be nil, only saves work: a run whose inputs are the same is taken
// from it, and it is returned itself if nothing has changed.
func Resolve(in Inputs, previous *Table) *Table {
	if previous == nil {
		previous = &Table{Logs: logs.NewSnapshot(nil, 0)}
	}
	t := newTable(in.Logs.Regrouped(formatChoices(in.Stored)), in.Stored)
	report := cmp.Or(in.Jobs, new(jobs.Report))
	t.inputs, t.Version, t.HasJobs = in, max(t.Version, previous.Version+1), report.HasTab
	attempts := attemptsOf(t, report)
	if !in.KeepAttemptsApart {
		linkAttempts(t, attempts, previous.verdicts)
	}
	for _, first := range attempts {
		if first.earlier != nil {
			continue
		}
		run, earlier := newRun(first, report, in.Stored), previous.byFolder[first.Members[0].Name]
		switch {
		case earlier != nil && run.sameAs(earlier, func(a, b *logs.Part) bool { return a == b }):
			run = earlier
		case earlier != nil && run.sameAs(earlier, (*logs.Part).Repeats):
			run.Version = earlier.Version
			run.grow(earlier)
		default:
			run.Version = t.Version
			run.grow(earlier)
		}
		t.add(run)
	}
	if t.Shape == previous.Shape && t.Logs.HasSettingsOf(previous.Logs) {
		if known := previous.known.Load(); known != nil {
			t.known.Store(known)
		}
	}
	if t.Logs == previous.Logs && t.HasJobs == previous.HasJobs && slices.Equal(t.Runs, previous.Runs) &&
		maps.EqualFunc(t.Stored, previous.Stored, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) }) {
		return previous
	}
	return t
}

// With resolves the table's inputs again, with some of them changed.
func (t *Table) With(change func(*Inputs)) *Table {
	in := t.inputs
	change(&in)
	return Resolve(in, t)
}

// attemptsOf returns the snapshot's bundles by name. One that the user keeps apart gives each of its folders.
func attemptsOf(t *Table, report *jobs.Report) (all []*attempt) {
	add := func(bundle *logs.Bundle) *attempt {
		lead := bundle.Lead().Part
		all = append(all, &attempt{Bundle: bundle, lead: lead, state: t.withEarlyStop(report.States[lead.Name], lead)})
		return all[len(all)-1]
	}
	for _, bundle := range t.Logs.Bundles() {
		if report.Repeats[bundle.Members[0].Name] && bundle.Members[0].IsPrinted() {
			continue
		}
		if len(bundle.Members) == 1 && bundle.Members[0].Split == logs.NotSplit {
			add(bundle)
			continue
		}
		merge := subfolderMerge(bundle)
		if apart, _ := labels.Of[bool](t.Stored, bundle.Members[0].Part, subfoldersField); !apart && !t.inputs.KeepSubfoldersApart {
			if whole := add(bundle); len(bundle.Members) > 1 {
				whole.merges = []Merge{merge}
			}
			continue
		}
		merge.Source = logs.Chosen
		for _, member := range bundle.Members {
			alone := add(bundleOf(member.Part))
			alone.role, alone.offers = member.Role, []Merge{merge}
		}
	}
	slices.SortStableFunc(all, func(a, b *attempt) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// newRun gathers a run's inputs.
func newRun(first *attempt, report *jobs.Report, stored labels.Values) *Run {
	run := &Run{Name: first.Name}
	var findings []health.Finding
	for each := first; each != nil; each = each.later {
		run.Attempts, run.State = append(run.Attempts, each.Bundle), each.state
		run.Merges, run.Offers = append(run.Merges, each.merges...), append(run.Offers, each.offers...)
		for _, member := range each.Members {
			findings = append(findings, report.States[member.Name].Findings...)
			if samples := report.Samples[member.Name]; samples != nil {
				run.samples = append(run.samples, samples)
			}
			for _, found := range member.Copies {
				if found.Merged {
					run.Merges = append(run.Merges, formatMerge(member.Part, found))
				} else {
					run.Offers = append(run.Offers, formatMerge(member.Part, found))
				}
			}
		}
	}
	for i := range findings {
		findings[i].Run = run.Name
	}
	run.State.Findings, run.Labels = findings, labelsOf(run, stored)
	run.Tags = tagsOf(run, stored)
	return run
}

func (r *Run) sameAs(other *Run, samePart func(a, b *logs.Part) bool) bool {
	sameMember := func(a, b logs.Member) bool { return a.Role == b.Role && samePart(a.Part, b.Part) }
	sameBundle := func(a, b *logs.Bundle) bool { return a == b || slices.EqualFunc(a.Members, b.Members, sameMember) }
	return r.Name == other.Name && r.Labels == other.Labels && slices.Equal(r.Tags, other.Tags) && r.State.Equal(other.State) && slices.EqualFunc(r.Attempts, other.Attempts, sameBundle) &&
		slices.Equal(r.samples, other.samples) && slices.Equal(r.Merges, other.Merges) && slices.Equal(r.Offers, other.Offers)
}

var hashSeed = maphash.MakeSeed()

// grow makes the run's branches, from those of its earlier self if it has one.
func (r *Run) grow(earlier *Run) {
	roles, parts := []logs.Role{r.Attempts[len(r.Attempts)-1].Lead().Role}, map[logs.Role][]*logs.Part{}
	for _, member := range r.Members() {
		if parts[member.Role] = append(parts[member.Role], member.Part); !slices.Contains(roles, member.Role) {
			roles = append(roles, member.Role)
		}
	}
	for i, role := range roles {
		var before *logs.Part
		if earlier != nil {
			if at := slices.IndexFunc(earlier.Branches, func(b Branch) bool { return b.Role == role }); at >= 0 {
				before = earlier.Branches[at].joined
			}
		}
		joined := logs.Join(parts[role], before)
		branch := Branch{Role: role, Part: joined, joined: joined}
		if i == 0 {
			branch.Part = joined.WithSamples(r.samples)
		}
		r.Branches = append(r.Branches, branch)
		r.shape += maphash.Comparable(hashSeed, [4]any{r.Name, role, joined.Shape(), len(branch.Part.Series) + len(r.Attempts)<<32})
	}
	for _, name := range r.First().OtherNames {
		if r.First().Name != r.Name {
			name = path.Dir(name)
		}
		r.OtherNames = append(r.OtherNames, name)
	}
}

package jobs

import (
	"cmp"
	"math"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"tbgo/internal/format/joblog"
	"tbgo/internal/jobs/slurm"
	"tbgo/internal/jobs/usage"
	"tbgo/internal/source"
	"tbgo/internal/util/userdir"
)

// Times are in seconds.
const (
	// clockSlack is how far the clocks of nodes and file servers are trusted to agree.
	clockSlack = 60
	// sameMoment is how long after a run's last event its job may end, for that to be evidence.
	sameMoment     = 5
	mostCandidates = 12
)

func realPath(dir string) string {
	if resolved, err := source.Resolve(dir); err == nil && dir != "" {
		return resolved
	}
	return dir
}

// tie applies the kinds of evidence, the firmest first.
func (s *survey) tie() {
	all := s.sortedDossiers()
	for _, t := range s.trainings {
		s.tieByRecords(t)
	}
	s.tieArchived(all)
	for _, t := range s.trainings {
		s.tieByID(t)
	}
	s.tieByPrintedPaths(all)
	s.tieByTimes(all)
	for _, t := range s.trainings {
		slices.SortStableFunc(t.jobs, byLastSign)
	}
	for _, d := range s.dossiers {
		slices.SortStableFunc(d.trainings, func(a, b *training) int { return cmp.Compare(a.latest, b.latest) })
	}
}

// join ties a run to a job, unless the user has said otherwise.
func join(t *training, d *dossier, evidence string) {
	if _, tied := d.tiedBy[t]; tied || t.choice.Job != "" && t.choice.Job != d.key {
		return
	}
	if t.choice.Job == "" && d.isSession() {
		t.session = d
		return
	}
	if d.tiedBy == nil {
		d.tiedBy = map[*training]string{}
	}
	t.jobs, d.trainings, d.tiedBy[t] = append(t.jobs, d), append(d.trainings, t), evidence
}

func (s *survey) tieByRecords(t *training) {
	if d := s.dossiers[t.choice.Job]; d != nil {
		join(t, d, "you chose this job")
	}
	for _, process := range t.runs[0].Processes() {
		id := process.JobID
		if process.ArrayJobID != "" && process.ArrayTaskID != "" {
			id = joblog.TaskID(process.ArrayJobID, process.ArrayTaskID)
		}
		if id != "" {
			d := cmp.Or(s.byID[id], s.byID[process.JobID])
			if d == nil {
				d = s.dossierOf(id)
			}
			d.name, d.tracked = cmp.Or(d.name, process.JobName), true
			join(t, d, process.Tracker+" recorded the job's id")
		}
	}
	for _, record := range t.records {
		if d := cmp.Or(s.byID[record.Job], s.dossiers[recordKey(record)]); d != nil && isKernel(record.Command) {
			t.session = d
		} else if d != nil {
			join(t, d, "tbgo saw the job's process write the run")
		}
	}
}

var numbersInPath = regexp.MustCompile(`(\d{4,})(?:[-_/](\d+))?`)

func (s *survey) tieByID(t *training) {
	if len(t.jobs) > 0 || len(s.byID) == 0 {
		return
	}
	for _, m := range numbersInPath.FindAllStringSubmatch(path.Base(path.Dir(t.realPath))+"/"+path.Base(t.realPath)+" "+t.place, -1) {
		if d := cmp.Or(s.byID[joblog.TaskID(m[1], m[2])], s.byID[m[1]], s.byID[m[2]]); d != nil && d.mayOverlap(t) && !d.isOnlyRawID(m[1], m[2]) {
			join(t, d, "the job's id is in the run's path")
		}
	}
}

// isOnlyRawID is true if a number names a whole array, whose last task has it as its raw id.
func (d *dossier) isOnlyRawID(number, task string) bool {
	return strings.HasPrefix(d.id, number+"_") && d.id != joblog.TaskID(number, task)
}

// mayOverlap is false if the job is known to have ended before the run began, or begun after it ended.
func (d *dossier) mayOverlap(t *training) bool {
	if t.latest == 0 {
		return true
	}
	end, ended := d.end()
	if job := d.scheduled; job != nil {
		// Only accounting remembers when a requeued job first started.
		began := job.FirstStart > 0 && job.FirstStart <= t.latest+sameMoment || job.Attempts > 1 && (job.FirstStart == 0 || job.FirstStart == job.Start)
		return began && (!ended || end >= t.start-sameMoment)
	}
	return !ended || end >= t.start-clockSlack
}

// tieByTimes ties a run that nothing else ties, if only one job can have written it. Otherwise it lists those that can.
func (s *survey) tieByTimes(all []*dossier) {
	byHost, hostsOf := map[string][]*dossier{}, map[string][]string{}
	// These may have written a run on any node, and one whose log names no node.
	var hostless, anywhere []*dossier
	others := s.otherProjects(all)
	for _, d := range all {
		// A time that coincides is too little to offer another project's job.
		if !d.related && d.scheduled == nil && slices.ContainsFunc(d.outputs, func(file *output) bool { return others[path.Dir(file.path)] }) || s.isSiblings(d) {
			continue
		}
		nodes := d.node()
		if _, expanded := hostsOf[nodes]; !expanded {
			hostsOf[nodes] = slurm.Hosts(nodes)
		}
		for _, host := range hostsOf[nodes] {
			byHost[usage.ShortHost(host)] = append(byHost[usage.ShortHost(host)], d)
		}
		if nodes == "" && len(d.trainings) == 0 && len(d.outputs) > 0 && d.related {
			hostless = append(hostless, d)
		}
		if d.related && (len(d.outputs) > 0 || d.scheduled != nil) {
			anywhere = append(anywhere, d)
		}
	}
	slices.SortStableFunc(hostless, byLastSign)
	slices.SortStableFunc(anywhere, byLastSign)
	endingWith, endingWithJob := map[*training][]*dossier{}, map[*dossier]int{}
	commands := commandsByDir(all)
	var open []*training
	for _, t := range s.trainings {
		if len(t.jobs) > 0 || t.session != nil || t.choice.Job != "" || t.latest == 0 {
			continue
		}
		var covering []*dossier
		start := t.lastStart()
		for _, d := range byHost[t.host()] {
			end, ended := d.end()
			if d.beganTooLate(start, t.latest) || ended && end < t.latest-sameMoment {
				continue
			}
			if covering = append(covering, d); ended && end <= t.latest+sameMoment && len(d.trainings) == 0 {
				endingWith[t] = append(endingWith[t], d)
				endingWithJob[d]++
			}
		}
		if len(covering) == 1 && covering[0].scheduled != nil && isOwn(t) {
			join(t, covering[0], "it was your only job on the run's node at that time")
			continue
		}
		if t.host() == "" {
			covering = commands.covering(t, s.now)
			for _, d := range s.commandsEndingWith(t, covering) {
				endingWith[t] = append(endingWith[t], d)
				endingWithJob[d]++
			}
		}
		ending := hostless
		if t.host() == "" {
			ending = anywhere
		}
		for _, d := range slices.Concat(covering, endingAfter(t, ending), t.namedBy) {
			if !d.isSession() && !slices.Contains(t.candidates, d) {
				t.candidates = append(t.candidates, d)
			}
		}
		open = append(open, t)
	}
	for _, t := range open {
		if alive, _ := s.writerAlive(t); alive {
			continue
		}
		if ending := endingWith[t]; len(ending) == 1 && endingWithJob[ending[0]] == 1 && !endsWithAnother(t, ending[0]) && isOwn(t) {
			where := "on the same node"
			if t.host() == "" {
				where = "in the same folder"
			}
			join(t, ending[0], "they ended "+where+" within seconds, and no others did")
		}
	}
	for _, t := range open {
		t.candidates = slices.DeleteFunc(t.candidates, func(d *dossier) bool { return len(t.jobs) > 0 || d.hasRunLike(t) })
		distance := func(d *dossier) float64 { return math.Abs(d.lastSign() - t.latest) }
		slices.SortStableFunc(t.candidates, func(a, b *dossier) int { return cmp.Compare(distance(a), distance(b)) })
		t.candidates = slices.Clone(t.candidates[:min(len(t.candidates), mostCandidates)])
	}
}

func byLastSign(a, b *dossier) int { return cmp.Compare(a.lastSign(), b.lastSign()) }

// endingAfter returns some of the jobs, which are sorted byLastSign, that ended with a run or just after it.
func endingAfter(t *training, sorted []*dossier) []*dossier {
	from, _ := slices.BinarySearchFunc(sorted, t.latest-sameMoment, func(d *dossier, at float64) int { return cmp.Compare(d.lastSign(), at) })
	return slices.DeleteFunc(slices.Clone(sorted[from:min(from+mostCandidates, len(sorted))]), func(d *dossier) bool {
		return d.lastSign() > t.latest+clockSlack || t.start > 0 && d.beganTooLate(t.lastStart(), t.latest)
	})
}

// hasRunLike reports whether a job already has a run in place of this one. A tracker's run may lie beside one in another format.
func (d *dossier) hasRunLike(t *training) bool {
	tracker := t.runs[0].Process().Tracker
	return slices.ContainsFunc(d.trainings, func(other *training) bool { return tracker == "" || other.runs[0].Process().Tracker == tracker })
}

// beganTooLate is true if the job cannot have written a file that was begun at start and last written at latest.
func (d *dossier) beganTooLate(start, latest float64) bool {
	switch job := d.archived; {
	case d.scheduled != nil:
		return d.scheduled.FirstStart > start+1 || d.scheduled.FirstStart == 0
	case job != nil && job.Submit > 0 && job.Attempts > 1: // An archive has only the last attempt's start.
		return job.Submit > start+1
	case job != nil && job.Submit > 0:
		return job.Start > start+1 || job.Start == 0
	case job != nil:
		return job.Start > latest+sameMoment
	case len(d.records) > 0 && d.records[0].Wrapped:
		return d.records[0].Start > start+1
	}
	return len(d.records) > 0 && d.records[0].Start > latest+sameMoment
}

// endsWithAnother is true if a job on an unknown node ended at the same moment.
func endsWithAnother(t *training, d *dossier) bool {
	return slices.ContainsFunc(t.candidates, func(other *dossier) bool {
		return other != d && other.node() == "" && other.lastSign() <= t.latest+sameMoment
	})
}

// isOwn is false of a colleague's run, which none of the user's jobs wrote.
func isOwn(t *training) bool {
	info, err := os.Stat(t.runs[0].Logs[0].File.Path)
	return err == nil && userdir.Owns(info)
}

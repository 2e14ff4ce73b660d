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
		slices.SortStableFunc(t.jobs, func(a, b *dossier) int { return cmp.Compare(a.lastSign(), b.lastSign()) })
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
			d.name = cmp.Or(d.name, process.JobName)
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
		return job.FirstStart > 0 && job.FirstStart <= t.latest+sameMoment && (!ended || end >= t.start-sameMoment) || job.Attempts > 1
	}
	return !ended || end >= t.start-clockSlack
}

// tieByPrintedPaths compares the ends of paths, since logs are often read elsewhere than where they were written.
func (s *survey) tieByPrintedPaths(all []*dossier) {
	type place struct {
		training *training
		path     string
		// above is set for a folder that holds the run's.
		above bool
	}
	byEnd := map[string][]place{}
	for _, t := range s.trainings {
		for _, dir := range slices.Compact([]string{t.realPath, t.runs[0].Path, t.runs[0].RealPlace()}) {
			for level := range 3 {
				end := lastParts(dir, 2)
				byEnd[end], dir = append(byEnd[end], place{training: t, path: dir, above: level > 0}), path.Dir(dir)
			}
		}
	}
	const mostPlaces = 256 // A folder with more runs than this names none of them.
	for _, d := range all {
		for _, file := range d.outputs {
			if file.digest == nil {
				continue
			}
			for _, printed := range file.digest.Paths {
				printed = strings.TrimLeft(path.Clean(printed), "./")
				places := byEnd[lastParts(printed, 2)]
				var named []*training
				bestScore := 0
				for _, p := range places[:min(len(places), mostPlaces)] {
					score := pathScore(printed, p.path, path.Dir(file.path), s.anchors)
					if !p.above {
						score *= 2
					} else if len(p.training.jobs) > 0 || len(places) > mostPlaces || !d.endsNear(p.training) {
						score = min(score, 1) // It makes the folder ambiguous, and cannot be named by it.
					}
					if score > bestScore {
						named, bestScore = nil, score
					}
					if score == bestScore && d.mayOverlap(p.training) && !slices.Contains(named, p.training) {
						named = append(named, p.training)
					}
				}
				if len(named) == 1 && bestScore > 1 && (bestScore > 3 || len(places) <= 2) {
					join(named[0], d, "the job's output names the run's folder")
				}
			}
		}
	}
}

// endsNear reports whether the job's last sign of life came at about the time of the run's.
func (d *dossier) endsNear(t *training) bool {
	return math.Abs(d.lastSign()-t.latest) <= t.health.Patience()
}

// pathScore is 3 if a printed path is the folder's, seen from the output's own folder or in full; 2 if one ends in
// all that is known of the other; and otherwise 0.
func pathScore(printed, dir, outputDir string, anchors []string) int {
	if dir == "/"+printed || dir == path.Join(outputDir, printed) {
		return 3
	}
	if strings.HasSuffix(dir, "/"+printed) {
		return 2
	}
	// A path that still exists elsewhere is another folder's.
	for _, base := range append([]string{outputDir, path.Dir(outputDir)}, anchors...) {
		if rest, below := strings.CutPrefix(dir, base+"/"); below && strings.HasSuffix(printed, "/"+rest) {
			if resolved, err := source.Resolve("/" + printed); err != nil || resolved == dir {
				return 2
			}
		}
	}
	return 0
}

func lastParts(file string, count int) string {
	at := len(file)
	for ; count > 0 && at > 0; count-- {
		at = max(strings.LastIndexByte(file[:at], '/'), 0)
	}
	return strings.TrimPrefix(file[at:], "/")
}

// tieByTimes ties a run that nothing else ties, if only one job can have written it. Otherwise it lists those that can.
func (s *survey) tieByTimes(all []*dossier) {
	byHost, hostsOf := map[string][]*dossier{}, map[string][]string{}
	var hostless []*dossier
	for _, d := range all {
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
	}
	slices.SortStableFunc(hostless, func(a, b *dossier) int { return cmp.Compare(a.lastSign(), b.lastSign()) })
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
		t.candidates = slices.DeleteFunc(covering, (*dossier).isSession)
		from, _ := slices.BinarySearchFunc(hostless, t.latest-sameMoment, func(d *dossier, at float64) int { return cmp.Compare(d.lastSign(), at) })
		for _, d := range hostless[from:min(from+mostCandidates, len(hostless))] {
			if d.lastSign() <= t.latest+clockSlack {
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
		t.candidates = slices.DeleteFunc(t.candidates, func(d *dossier) bool { return len(d.trainings) > 0 || len(t.jobs) > 0 })
		distance := func(d *dossier) float64 { return math.Abs(d.lastSign() - t.latest) }
		slices.SortStableFunc(t.candidates, func(a, b *dossier) int { return cmp.Compare(distance(a), distance(b)) })
		t.candidates = slices.Clone(t.candidates[:min(len(t.candidates), mostCandidates)])
	}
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

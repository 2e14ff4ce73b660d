package joblog

import (
	"path"
	"regexp"
	"strings"
)

// Name is what an output file's name says.
type Name struct {
	// Job is the job's id, with "_TASK" for a task of an array, or "".
	Job string
	// Title is the rest of the name, which is usually the job's own.
	Title string
	// Stem is the name without its ending, which a job's output and errors share.
	Stem string
	// Doubtful is set if programs give their own logs such names too.
	Doubtful bool
	// Guessed is set if no scheduler or launcher gives such names by itself, so that any of its numbers may be a setting.
	Guessed bool
}

// WithJob returns the name of a file whose job is known.
func (n Name) WithJob(id string) Name {
	if id != n.Job {
		n.Job, n.Title = id, n.Stem
		array, task, isTask := strings.Cut(id, "_")
		if at := strings.LastIndex(n.Stem, array); at >= 0 {
			after := n.Stem[at+len(array):]
			if isTask {
				after = strings.TrimPrefix(strings.TrimLeft(after, "-_.0"), strings.TrimLeft(task, "0"))
			}
			n.Title = strings.Trim(n.Stem[:at]+after, "-_.")
		}
	}
	n.Guessed = false
	return n
}

var (
	pbsName       = regexp.MustCompile(`^(.+)\.[oe](\d+)(?:[-.](\d+))?$`)
	pbsSpoolName  = regexp.MustCompile(`^(\d+)(?:\[(\d+)\])?\..+\.(?:OU|ER)$`)
	schedulerWord = regexp.MustCompile(`(?i)^(slurm|sbatch|lsf|pbs|job)[-_.]?\d`)
	dateInName    = regexp.MustCompile(`\b20\d\d-?[01]\d-?[0-3]\d([-T ][0-2]\d[-:]?[0-5]\d([-:]?[0-5]\d)?)?\b`)
	numberInName  = regexp.MustCompile(`\b(\d+)(?:-(\d{1,6})\b)?\b`)
	lsfName       = regexp.MustCompile(`^((?:.*[-_.])?(?:std)?(?:out|output|err|errors?|lsf))\.(\d{4,9})(?:[-_.](\d+))?$`)
	outputWord    = regexp.MustCompile(`(?i)(^|[^a-z])(slurm|sbatch|lsf|pbs|job|(std)?(out|output|err|errors?)|log|res|results?)($|[^a-z])`)
	defaultStem   = regexp.MustCompile(`^(slurm-\d+(_\d+)?|\d+(_\d+)?_\d+_log)$`)
	submititRank  = regexp.MustCompile(`_\d+_log$`)
)

// shortestID is the fewest digits that count as a job's id in a name that does not mention a scheduler.
const shortestID = 3

// ParseName reports whether a file's name is that of a job's output, and what it says.
func ParseName(file string) (name Name, isOutput bool) {
	ending := path.Ext(file)
	name.Stem = strings.TrimSuffix(file, ending)
	switch ending {
	case ".out", ".err", ".stdout", ".stderr":
		name.readStem()
		return name, true
	case ".log":
		name.readStem()
		name.Doubtful = !schedulerWord.MatchString(file)
		return name, name.Job != ""
	case ".txt", ".o", ".e":
		if ending != ".txt" || outputWord.MatchString(name.Stem) {
			name.readStem()
			name.Doubtful = !schedulerWord.MatchString(file)
			return name, len(name.Job) > shortestID || !name.Doubtful
		}
	case ".OU", ".ER":
		if m := pbsSpoolName.FindStringSubmatch(file); m != nil {
			name.Job = TaskID(m[1], m[2])
			return name, true
		}
	}
	if len(ending) < 2 || !isDigit(file[len(file)-1]) {
		return Name{}, false
	}
	if strings.Contains(file, ".o") || strings.Contains(file, ".e") {
		if m := pbsName.FindStringSubmatch(file); m != nil {
			job := TaskID(m[2], m[3])
			return Name{Job: job, Title: m[1], Stem: m[1] + "." + job}, true
		}
	}
	if containsAny(file, "out", "err", "lsf") {
		if m := lsfName.FindStringSubmatch(file); m != nil && !dateInName.MatchString(m[2]) {
			job := TaskID(m[2], m[3])
			return Name{Job: job, Title: strings.Trim(outputWord.ReplaceAllString(m[1], ""), "-_."), Stem: job, Doubtful: true}, true
		}
	}
	return Name{}, false
}

func (n *Name) readStem() {
	n.Job, n.Title = IDIn(n.Stem)
	n.Guessed = !defaultStem.MatchString(n.Stem)
}

// IDIn returns the job's id in a name, which is the longest number that is no date, and the rest of the name.
func IDIn(stem string) (id, title string) {
	if strings.HasSuffix(stem, "_log") {
		stem = submititRank.ReplaceAllString(stem, "")
	}
	words, least := strings.ReplaceAll(stem, "_", "-"), shortestID
	if prefix := schedulerWord.FindString(stem); prefix != "" {
		words, least = strings.Repeat(" ", len(prefix)-1)+words[len(prefix)-1:], 1
	}
	if least > 1 || strings.Count(words, "-") > 1 {
		words = dateInName.ReplaceAllStringFunc(words, func(date string) string { return strings.Repeat(" ", len(date)) })
	}
	var best []int
	for _, m := range numberInName.FindAllStringSubmatchIndex(words, -1) {
		if m[5]-m[4] > m[3]-m[2] && m[5]-m[4] >= shortestID && words[m[4]] != '0' && least > 1 { // as in resnet-50-48213
			m = []int{m[4], m[5], m[4], m[5], -1, -1}
		}
		if digits := m[3] - m[2]; digits >= least && digits < 10 && words[m[2]] != '0' && (best == nil || digits >= best[3]-best[2]) {
			best = m
		}
	}
	if best == nil {
		return "", stem
	}
	task := ""
	if best[4] >= 0 {
		task = words[best[4]:best[5]]
	}
	if title = strings.Trim(stem[:best[0]]+stem[best[1]:], "-_."); title == "slurm" {
		title = ""
	}
	return TaskID(words[best[2]:best[3]], task), title
}

// TaskID writes the id of an array's task as Slurm does. Without a task it is the job's own.
func TaskID(job, task string) string {
	if task == "" {
		return job
	}
	if task = strings.TrimLeft(task, "0"); task == "" {
		task = "0"
	}
	return job + "_" + task
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// DistinctID is the fewest digits with which a number is taken for a job's id without further evidence.
const DistinctID = 5
